"""What a job asks for, as it is stored."""

from typing import Any, TypeAlias

from pydantic import BaseModel

from annotations.spans.gold import GoldChoice, Scope
from sidu_core import what_if
from sidu_core.explanation import OptionValue
from sidu_core.models.settings import Settings
from sidu_workbench.models.orders import ModelOrder


class ModelChoice(BaseModel, frozen=True):
    name: str
    device: str
    settings: Settings = Settings()


class ExplanationOrder(BaseModel, frozen=True):
    weights: str
    method: str
    label: str
    options: dict[str, OptionValue]
    seed: int


class Request(BaseModel, frozen=True):
    """Without an order, it asks for the prediction alone."""

    model: ModelChoice
    order: ExplanationOrder | None = None


class FaithfulnessRequest(BaseModel, frozen=True):
    model: ModelChoice
    weights: str
    label: str
    explanation: str | None  # its key; None asks for a random ranking, which is the chance level
    seed: int


class BriefRequest(BaseModel, frozen=True):
    model: ModelChoice
    prediction: str  # its key
    thresholds: dict[str, float]


class WhatIfRequest(BaseModel, frozen=True):
    model: ModelChoice
    weights: str
    thresholds: dict[str, float]
    edits: tuple[what_if.Edit, ...]
    overturn: str | None  # a label, in place of edits


class MaskTraceRequest(BaseModel, frozen=True):
    model: ModelChoice
    weights: str
    method: str
    masks: int


class TrainingRequest(BaseModel, frozen=True):
    making: ModelOrder


class EvaluationRequest(BaseModel, frozen=True):
    model: ModelChoice
    stamp: str  # of the model's files
    project: str

    @property
    def subject(self) -> tuple[str, str]:
        return self.model.name, self.project


class StudyRequest(BaseModel, frozen=True):
    study: int
    step: int | None  # None scores all steps from what is stored


class SurveyRequest(BaseModel, frozen=True):
    """For the analysis of a project's annotations."""

    model: ModelChoice
    project: str
    scope: Scope
    gold: GoldChoice


TextRequest: TypeAlias = Request | FaithfulnessRequest | WhatIfRequest | MaskTraceRequest
AnyRequest: TypeAlias = (
    TextRequest | BriefRequest | TrainingRequest | EvaluationRequest | StudyRequest | SurveyRequest
)
_BY_OWN_FIELD: dict[str, type[AnyRequest]] = {
    "explanation": FaithfulnessRequest,
    "prediction": BriefRequest,
    "edits": WhatIfRequest,
    "masks": MaskTraceRequest,
    "making": TrainingRequest,
    "stamp": EvaluationRequest,
    "study": StudyRequest,
    "gold": SurveyRequest,
}


def parse_request(stored: dict[str, Any]) -> AnyRequest:
    kind = next((kind for field, kind in _BY_OWN_FIELD.items() if field in stored), Request)
    return kind.model_validate(stored)
