"""The options of fine-tuning, and each paper's settings. Loads no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, ValidationError, field_validator

from sidu_core.errors import SiduError, describe_invalid
from sidu_core.explainers.interface import Options
from sidu_core.models.settings import Settings, check_settings

ENCODERS = {
    "English": "sentence-transformers/all-MiniLM-L6-v2",
    "German and other languages": "ibm-granite/granite-embedding-107m-multilingual",
}
DEFAULT_ENCODER = ENCODERS["English"]
MULTILINGUAL_ENCODERS = (  # the second is for a machine that has it, and cannot fetch the first
    ENCODERS["German and other languages"],
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
ENTAILMENT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


class FineTuning(Options):
    """Titles and descriptions become the app's form."""

    learning_rates: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field(
        default=(5e-5,),
        min_length=1,
        title="Learning rates",
        description="With several, separated by commas, each is trained and the best is kept.",
    )
    epochs: int = Field(
        default=3, ge=1, le=1000, title="Epochs", description="Passes over the training documents."
    )
    batch_size: int = Field(
        default=4, ge=1, le=1024, title="Batch size", description="Documents in memory at once."
    )
    accumulation: int = Field(
        default=2,
        ge=1,
        le=1024,
        title="Accumulation",
        description="Batches whose gradients add up to one step.",
    )
    weight_decay: float = Field(
        default=0.01, ge=0, le=1, title="Weight decay", description="Pulls weights towards zero."
    )
    warmup: float = Field(
        default=0.1,
        ge=0,
        le=0.9,
        title="Warm-up",
        description="The share of the steps in which the learning rate rises from zero.",
    )
    patience: int = Field(
        default=2,
        ge=0,
        le=1000,
        title="Patience",
        description="Stop after this many epochs without a better validation score; 0 never "
        "stops early. The best epoch is kept either way.",
    )
    checkpointing: Literal["auto", "on", "off"] = Field(
        default="auto",
        title="Checkpointing",
        description="Gradient checkpointing saves memory for a third more time. Auto uses it for "
        "windows of over 1,024 tokens.",
    )

    @field_validator("learning_rates", mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if isinstance(value, str):
            return tuple(value.replace(",", " ").split())
        return (value,) if isinstance(value, float) else value

    def as_text(self) -> dict[str, str | int | float]:
        rates = ",".join(f"{rate:g}" for rate in self.learning_rates)
        return self.model_dump() | {"learning_rates": rates}


@dataclass(frozen=True)
class Preset:
    title: str
    base: str
    options: FineTuning
    settings: Settings

    def changed(self, overrides: Mapping[str, object]) -> FineTuning:
        if unknown := sorted(set(overrides) - set(FineTuning.model_fields)):
            known = ", ".join(FineTuning.model_fields)
            raise SiduError(f"fine-tuning has no option {unknown[0]}; its options are {known}")
        try:
            return FineTuning.model_validate({**self.options.model_dump(), **overrides})
        except ValidationError as error:
            raise SiduError(f"fine-tuning option {describe_invalid(error)}") from error

    def reading(self, overrides: Mapping[str, object]) -> Settings:
        """Another reading also drops the preset's limit, which belongs to its own."""
        given = {name: value for name, value in overrides.items() if value}
        is_own = given.get("reading", self.settings.reading) == self.settings.reading
        usual = self.settings.model_dump(exclude=None if is_own else {"max_tokens", "paragraphs"})
        return check_settings(**usual | given)


PRESETS = {
    "quick": Preset("Quick", "distilbert/distilbert-base-uncased", FineTuning(), Settings()),
    "sidu-paper": Preset(
        "The SIDU paper's",
        "google-bert/bert-base-uncased",
        FineTuning(
            learning_rates=(1e-4, 5e-5, 1e-5, 5e-6, 1e-6),
            epochs=20,
            batch_size=4,  # the paper's 32, in pieces that fit an ordinary machine
            accumulation=8,
            weight_decay=0,
            warmup=0,
            patience=0,
        ),
        Settings(reading="first"),
    ),
    "standards-paper": Preset(
        "The standards paper's",
        "severinsimmler/xlm-roberta-longformer-base-16384",
        FineTuning(
            epochs=30, batch_size=2, accumulation=4, warmup=0, patience=0, checkpointing="on"
        ),
        Settings(reading="truncate", max_tokens=16_382, clean=True),  # beside two special tokens
    ),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise SiduError(f"there is no fine-tuning preset {name}; choose {', '.join(PRESETS)}")
    return PRESETS[name]
