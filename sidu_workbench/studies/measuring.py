"""Compute all of a study's metrics for one heatmap. No model runs here."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sidu_core.explanation import Explanation
from sidu_core.metrics import complexity, plausibility
from sidu_core.metrics.metric_table import (
    ATA_CHANCE,
    ATA_IRR,
    ATA_REL,
    AVERAGE_PRECISION,
    PRECISION_CHANCE,
    MarkedHeatmap,
    measure_all,
)
from sidu_core.text import segments
from sidu_core.text.ranges import Flags, Floats, Ranges, touched
from sidu_workbench.studies.design import Scoring
from sidu_workbench.studies.step_scores import TokenKind

TOP_PASSAGES = 3
_SHIFTS = 49
_SHUFFLES = 5  # as in the standards paper
_TOP_TOKENS = 5


@dataclass(frozen=True)
class Scored:
    """Units that were read, with their scores."""

    units: Ranges
    scores: Floats

    @classmethod
    def of(cls, units: Ranges, scores: Floats) -> "Scored":
        was_read = ~np.isnan(scores)
        return cls(units[was_read], scores[was_read])

    @cached_property
    def is_flat(self) -> bool:
        return not len(self.scores) or bool(np.ptp(self.scores) == 0)

    @cached_property
    def ranks(self) -> Floats:
        return complexity.standard_ranks(self.scores)

    def agreement(self, other: "Scored") -> float | None:
        """Spearman's correlation, over the units that both have scored."""
        if not np.array_equal(self.units, other.units):
            own, its = self._within(other), other._within(self)
        else:
            own, its = self, other
        return None if own.is_flat or its.is_flat else float(own.ranks @ its.ranks)

    def _within(self, other: "Scored") -> "Scored":
        shared = np.isin(self.units[:, 0], other.units[:, 0])
        return Scored(self.units[shared], self.scores[shared])


@dataclass(frozen=True)
class Views:
    chosen: Scored  # by the study's unit
    words: Scored
    sentences: Scored

    @classmethod
    def of(cls, explanation: Explanation, scoring: Scoring) -> "Views":
        by_word = Scored.of(*explanation.view("word"))
        chosen = by_word if scoring.unit == "word" else Scored.of(*explanation.view("token"))
        return cls(chosen, by_word, Scored.of(*explanation.view("sentence")))


@dataclass
class Measured:
    values: dict[str, float] = field(default_factory=dict)
    undefined: str = ""
    precisions: Floats | None = None  # as it is, and under each shift


@dataclass(frozen=True)
class Yardstick:
    """One label's evidence in one document, and how heatmaps are held against it."""

    text_hash: str
    rationales: Ranges
    scoring: Scoring
    rationale_words: int
    seed: int

    def measure(self, views: Views, label: str) -> Measured:
        found = self._plausibility(views.chosen, views.words)
        random = self._random(zlib.crc32(label.encode()))
        found.values |= self._matches(views.chosen, random)
        by_sentence = self._matches(views.sentences, random)
        found.values |= {f"sentence_{name}": value for name, value in by_sentence.items()}
        return found

    def baseline(self, words: Ranges, label: str) -> Measured:
        random = Scored(words, self._random(zlib.crc32(label.encode())).random(len(words)))
        return self._plausibility(random, random, shift_count=0)

    def passages(self, sentences: Scored) -> tuple[tuple[int, int, bool], ...]:
        if sentences.is_flat:
            return ()
        top = plausibility.top_k(sentences.scores, TOP_PASSAGES)
        is_marked = touched(sentences.units, self.rationales)[top].tolist()
        return tuple(
            (*place, x) for place, x in zip(sentences.units[top].tolist(), is_marked, strict=True)
        )

    def random_passages(self, sentences: Ranges, label: str) -> tuple[tuple[int, int, bool], ...]:
        scores = self._random(zlib.crc32(label.encode()), 1).random(len(sentences))
        return self.passages(Scored(sentences, scores))

    def _random(self, *more: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, int(self.text_hash[:16], 16), *more])

    def _matches(self, view: Scored, random: np.random.Generator) -> dict[str, float]:
        """Each beside its exact chance, and the standards paper's mean over shuffled maps."""
        count, ks, found = len(view.units), self.scoring.ks, {"tied": 0.0}
        shuffled_tops = np.array(
            [random.choice(count, min(ks[-1], count), replace=False) for _ in range(_SHUFFLES)]
        )
        for prefix, w in (("top", 0), ("prox_top", self.scoring.w)):
            is_near = plausibility.near(view.units, self.rationales, w)
            for k in ks:
                match = plausibility.match_among(is_near, view.scores, k)
                # A flat map has no top, and so hits only where nothing could miss.
                found[f"{prefix}{k}"] = float(is_near.all() if view.is_flat else match.hit)
                found[f"{prefix}{k}_chance"] = match.chance
                found[f"{prefix}{k}_random"] = is_near[shuffled_tops[:, :k]].any(axis=1).mean()
                found["tied"] = max(found["tied"], match.decided_by_tie and not view.is_flat)
        return found

    def _plausibility(self, view: Scored, words: Scored, shift_count: int = _SHIFTS) -> Measured:
        scores, gold = view.scores, touched(view.units, self.rationales)
        if undefined := plausibility.nothing_to_compare(scores, gold):
            return Measured(undefined=undefined.reason)
        # The same shifts for every label, since a document's heatmaps move together.
        shifts = np.append(0, self._random().integers(len(scores), size=shift_count))
        precisions = plausibility.shifted_precisions(scores, gold, shifts)
        found = Measured(self._by_word(words))
        found.values[AVERAGE_PRECISION.name] = precisions[0]
        found.values |= measure_all(self._marked(view, gold), by_word=False)
        if shift_count:
            found.precisions = precisions
            found.values[PRECISION_CHANCE.name] = precisions[1:].mean()
        inside, outside = plausibility.ata(plausibility.scale(scores, self.scoring.scaling), gold)
        if isinstance(inside, plausibility.Undefined):
            found.undefined = inside.reason
        elif isinstance(outside, plausibility.Measure):
            found.values[ATA_REL.name] = inside.value
            found.values[ATA_IRR.name] = outside.value
            found.values[ATA_CHANCE.name] = inside.chance
        return found

    def _by_word(self, words: Scored) -> dict[str, float]:
        gold = touched(words.units, self.rationales)
        if plausibility.nothing_to_compare(words.scores, gold):
            return {}
        return measure_all(self._marked(words, gold), by_word=True)

    def _marked(self, view: Scored, gold: Flags) -> MarkedHeatmap:
        return MarkedHeatmap(view.units, view.scores, self.rationales, gold, self.rationale_words)


def top_tokens(explanation: Explanation) -> tuple[tuple[str, TokenKind], ...]:
    """In the model's own tokens, as in the standards paper. Whole sentences have no top ones."""
    tokens = Scored.of(*explanation.view("token"))
    if explanation.options.get("unit") == "sentence" or tokens.is_flat:
        return ()
    words, found = segments.words(explanation.text), []
    for start, end in tokens.units[plausibility.top_k(tokens.scores, _TOP_TOKENS)].tolist():
        text = explanation.text[start:end]
        is_whole = start in words[:, 0] and end in words[:, 1]
        kind: TokenKind = "word" if is_whole else "piece"
        if not any(map(str.isalpha, text)):
            kind = "number" if any(map(str.isalnum, text)) else "punctuation"
        found.append((text, kind))
    return tuple(found)
