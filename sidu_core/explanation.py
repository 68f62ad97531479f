"""What a classifier predicted and why, with all that produced it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from sidu_core.errors import SiduError
from sidu_core.text import segments
from sidu_core.text.ranges import Floats, Ranges, merge_overlapping, project

Unit: TypeAlias = Literal["token", "word", "sentence"]
UNITS: tuple[Unit, ...] = get_args(Unit)
OptionValue: TypeAlias = int | float | str | None


@dataclass(frozen=True, kw_only=True)
class Prediction:
    model: str
    weights: str
    reading: str
    pooling: str
    device: str
    precision: str
    probabilities: Mapping[str, float]
    predicted: tuple[str, ...]
    token_count: int
    window_count: int
    seconds_per_pass: float

    @property
    def most_likely(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    def find_label(self, name: str) -> str:
        """The model's own spelling of a label."""
        if name in self.probabilities:
            return name
        alike = [label for label in self.probabilities if label.casefold() == name.casefold()]
        if len(alike) != 1:
            known = ", ".join(self.probabilities)
            raise SiduError(f"model {self.model} has no label {name}; its labels are {known}")
        return alike[0]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Explanation:
    """A score for each range of the frozen `text`, in the units that the method worked on."""

    text: str
    prediction: Prediction
    method: str
    label: str
    options: Mapping[str, OptionValue]
    seed: int
    method_version: int
    splitter_version: str
    seconds: float
    additive: bool
    ranges: Ranges
    scores: Floats
    token_ranges: Ranges
    diagnostics: Mapping[str, float]
    warnings: tuple[str, ...]

    def __post_init__(self) -> None:
        for array in (self.ranges, self.scores, self.token_ranges):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Explanation of {self.label!r} by {self.method}, {len(self.scores)} scores>"

    def view(self, unit: Unit = "word") -> tuple[Ranges, Floats]:
        """Ranges and scores by token, word or sentence. NaN marks text that was not read."""
        if unit not in UNITS:
            raise SiduError(f"there is no unit {unit}; choose {', '.join(UNITS)}")
        if unit == "token":
            units, _ = merge_overlapping(self.token_ranges)  # byte-level tokens share characters
        else:
            units = segments.words(self.text) if unit == "word" else segments.sentences(self.text)
        return units, project(self.ranges, self.scores, units, additive=self.additive)

    def words(self) -> list[tuple[int, int, float | None]]:
        """`(start, end, score)` for every word; the score is None if it was not read."""
        ranges, scores = self.view("word")
        return [
            (start, end, None if np.isnan(score) else score)
            for (start, end), score in zip(ranges.tolist(), scores.tolist(), strict=True)
        ]
