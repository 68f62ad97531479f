"""Classify a text again with some of its passages struck out or rewritten."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from sidu_core.errors import SiduError
from sidu_core.models.card import Record
from sidu_core.models.progress import Progress, Report
from sidu_core.text.freezing import OffsetMap, freeze
from sidu_core.text.ranges import Ranges

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier
    from sidu_core.models.scorer import Scorer

VERSION = 2
MOST_STRUCK = 50
MAX_REWRITE_LENGTH = 20_000
_SINGLES_TRIED = 5
_USUAL_TRIALS = 12  # only for the progress bar


class Edit(Record):
    start: int = Field(ge=0)
    end: int
    text: str = Field(default="", max_length=MAX_REWRITE_LENGTH)  # empty strikes it out


class Outcome(Record):
    """What the model says of a changed text."""

    edits: tuple[Edit, ...]
    probabilities: dict[str, float]
    predicted: tuple[str, ...]
    windows: int
    changed_windows: int  # the others are not run again


class Removal(Record):
    """The outcome is that of running the model on the text without the passages."""

    outcome: Outcome
    changes_it: bool
    is_fewest: bool  # otherwise none of them can be put back, but another set may be smaller


class WhatIf:
    def __init__(self, classifier: Classifier, text: str, report: Report | None = None) -> None:
        from sidu_core.models.classifier import open_scorer

        self._classifier = classifier
        self._text = text
        self._report = report
        self._original = open_scorer(classifier, text, Progress(report))

    def outcome(
        self, edits: Sequence[Edit], provisional: Callable[[Outcome], None] | None = None
    ) -> Outcome:
        """The model's answer for the changed text, just as if that text had been imported.

        One edit can move every window. Where that is so, `provisional` first gets a quicker answer
        for which the windows keep their places, and which may differ from the final one.
        """
        scorer = self._scorer(edits, Progress(self._report))
        if provisional:
            report = self._report
            standing = Progress(report and (lambda _share: report(0.0)))
            quick = self._scorer(edits, standing, keeps_windows=True)
            if self._changed_windows(quick) < self._changed_windows(scorer):
                provisional(self._outcome(edits, quick))
        return self._outcome(edits, scorer)

    def _scorer(
        self, edits: Sequence[Edit], progress: Progress, *, keeps_windows: bool = False
    ) -> Scorer:
        from sidu_core.models.classifier import open_scorer

        starts = self._original.document.window_ranges[:, 0].tolist()
        text, cuts = apply_edits(self._text, _in_order(edits), starts)
        return open_scorer(self._classifier, text, progress, cuts if keeps_windows else ())

    def _changed_windows(self, scorer: Scorer) -> int:
        known = set(_contents(self._original))
        return sum(window not in known for window in _contents(scorer))

    def _outcome(self, edits: Sequence[Edit], scorer: Scorer) -> Outcome:
        from sidu_core.models.classifier import predict_with

        scorer.expect(1)
        prediction = predict_with(self._classifier, scorer)
        return Outcome(
            edits=_in_order(edits),
            probabilities=dict(prediction.probabilities),
            predicted=prediction.predicted,
            windows=prediction.window_count,
            changed_windows=self._changed_windows(scorer),
        )

    def fewest_passages(self, label: str) -> Removal:
        """Strikes the strongest sentences until the label is no longer predicted."""
        trials: dict[tuple[int, ...], Outcome] = {}

        def report_progress(_share: float) -> None:
            if self._report:
                self._report(len(trials) / (len(trials) + _USUAL_TRIALS))

        def tried(edits: Sequence[Edit]) -> Outcome:
            return self._outcome(edits, self._scorer(edits, Progress(report_progress)))

        whole = tried([])
        if label not in whole.predicted:
            raise SiduError(f"the model does not predict {label}, so there is nothing to overturn")
        ranked = self._strongest_first(label)
        if len(ranked) < 2:
            raise SiduError("the text is a single passage; rewrite it instead")

        def without(places: Sequence[int]) -> Outcome:
            if (key := tuple(places)) not in trials:
                struck = ranked[[*places]].tolist()
                trials[key] = tried([Edit(start=start, end=end) for start, end in struck])
            return trials[key]

        def works(places: Sequence[int]) -> bool:
            return label not in without(places).predicted

        # There the sentences' odds add up, so no set does more than the strongest of its size.
        head = self._original.head
        adds_up = self._original.document.by_sentence and head.multi_label and not head.has_rivals
        most = min(MOST_STRUCK, len(ranked) - 1)
        found = smallest_set(most, works, adds_up)
        if adds_up and not all(_keeps_the_rest(trial, whole) for trial in trials.values()):
            adds_up = False
            found = smallest_set(most, works, is_ordered=False)
        return Removal(
            outcome=without(found or range(most)),
            changes_it=bool(found),
            is_fewest=bool(found) and (adds_up or len(found) == 1),
        )

    def _strongest_first(self, label: str) -> Ranges:
        scorer, document = self._original, self._original.document
        logits = np.array([seen.logits for seen in scorer.alone(document.passages)])
        strengths = scorer.log_odds_of(logits, self._classifier.labels.index(label))
        return document.ranges_of(document.passages)[np.argsort(-strengths, kind="stable")]


def smallest_set(count: int, works: Callable[[Sequence[int]], bool], is_ordered: bool) -> list[int]:
    """Of the places below `count`, which come strongest first. Empty if even all do not work."""
    too_few, enough = 0, 1
    while not works(range(enough)):
        if enough == count:
            return []
        too_few, enough = enough, min(2 * enough, count)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if works(range(middle)) else (middle, enough)
    found = list(range(enough))
    if is_ordered or enough == 1:
        return found
    for single in range(1, min(_SINGLES_TRIED, count)):
        if works([single]):
            return [single]
    before = None
    while found != before:  # one that goes may have been all that made another necessary
        before = found
        for one in reversed(before):
            if len(found) > 1 and works(rest := [other for other in found if other != one]):
                found = rest
    return found


def apply_edits(text: str, edits: Sequence[Edit], places: Sequence[int]) -> tuple[str, list[int]]:
    """The new text, frozen, and where the places lie in it. The edits are in reading order."""
    pieces, reached = [], 0
    old = np.array(places)
    new = old.copy()
    for edit in edits:
        if not reached <= edit.start < edit.end <= len(text):
            raise SiduError("the changed passages overlap, or lie outside the text")
        pieces += [text[reached : edit.start], edit.text]
        reached = edit.end
        # A place inside an edit moves to its end.
        new += np.where(
            old > edit.start, len(edit.text) - np.minimum(old, edit.end) + edit.start, 0
        )
    raw = "".join([*pieces, text[reached:]])
    if not raw.strip():
        raise SiduError("nothing would be left of the text")
    offsets = OffsetMap(raw)
    return freeze(raw), [offsets.range(place, place)[0] for place in new.tolist()]


def _in_order(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    return tuple(sorted(edits, key=lambda edit: edit.start))


def _keeps_the_rest(trial: Outcome, whole: Outcome) -> bool:
    """Whether the sentences that are left split as before. Two may join across a gap."""
    return not trial.changed_windows and trial.windows == whole.windows - len(trial.edits)


def _contents(scorer: Scorer) -> list[bytes]:
    return list(map(scorer.document.key, scorer.document.windows))
