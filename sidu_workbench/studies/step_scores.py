"""What a study keeps of each step."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from sidu_core.models.card import Record

TokenKind: TypeAlias = Literal["word", "piece", "number", "punctuation"]


class PairScore(Record):
    """A document and a label that has evidence in it."""

    label: str
    correct: bool  # the label is predicted, and applies
    values: dict[str, float]  # by metric; one that is undefined is absent
    undefined: str = ""  # why, if any is
    warning: str = ""  # the explainer's own
    agreement: Mapping[str, float] = {}  # Spearman's correlation with other methods
    top_tokens: tuple[tuple[str, TokenKind], ...] = ()
    passages: tuple[tuple[int, int, bool], ...] = ()  # the top sentences; whether each is marked

    @property
    def with_derived(self) -> dict[str, float]:
        values = dict(self.values)
        if "average_precision_chance" in values:
            values["above_chance"] = (
                values["average_precision"] - values["average_precision_chance"]
            )
        if "comprehensiveness" in values and "average_precision" in values:
            values["precision_where_tested"] = values["average_precision"]
        if "ata_rel" in values:
            values["ata_gap"] = values["ata_rel"] - values["ata_irr"]
        return values


class StepScore(Record):
    """One method on one document."""

    pairs: tuple[PairScore, ...] = ()
    seconds: float | None = None  # for the prediction and all labels
    device: str = ""
    learnt_from: bool = False
    # The pairs' summed average precision: as it is, and then under each circular shift.
    precisions: tuple[float, ...] = ()
