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


class StepScore(Record):
    """One method on one document."""

    pairs: tuple[PairScore, ...] = ()
    seconds: float | None = None  # for the prediction and all labels
    device: str = ""
    learnt_from: bool = False
    # The pairs' summed average precision: as it is, and then under each circular shift.
    precisions: tuple[float, ...] = ()
