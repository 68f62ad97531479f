"""Choose the markers that form the most consistent numbering, by a beam search.

A state is the stack of runs that are open, such as Article 3, then 3.2, then (b). A marker is
either passed over, or it continues a run, or it opens one. The chosen way has the highest sum of
its markers' evidence and its moves' scores. So a doubtful marker is taken when it fills a gap.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from heapq import nlargest
from typing import NamedTuple

from sidu_core.outline.markers import Marker
from sidu_core.outline.numbering import (
    Digits,
    Kind,
    Number,
    Reading,
    Style,
    missing_before,
    missing_between,
)

_BEAM = 16
_DEEPEST = 8
_SUCCESSOR = 3.0
_GAP, _EACH_MISSING, _WORST_GAP = 0.0, -0.75, -5.0
_NEW_RUN, _RESTART, _LATE_START = -1.4, -1.3, -2.0
_EXCERPT = -1.0  # a late start, such as `§ 7 Fees`, before any other number
_SAME_STYLE_INSIDE = -0.6
_INNERMOST_FIRST = 0.001  # 3.1 goes on from the `3.` within Part 3, and not from the part
_RESUMING = -1.1
_IN_A_LIST = -5.0  # for titled sections
_OTHER_LOOK = -1.0  # one has a title, and the other has none
_UNMARKED = -3.0  # plain text, in a run whose headings the file marks
_OTHER_STYLE = -2.5  # "Section 4" after "3."
_ANNEX = 0.5  # annexes come in any order, and some are left out
_SIGNATURE = 1.0
_ONLY_FILLS_GAPS = -2.0  # evidence


class Run(NamedTuple):
    """Numbers that follow each other. 3, 3.1, 3.2 and 4 are one run."""

    style: Style
    number: Number  # the latest
    is_titled: bool
    is_marked: bool


class Move(Enum):
    OPENS = auto()
    CONTINUES = auto()
    RESUMES = auto()  # § 4 goes on from § 3, though a chapter began between them
    SIGNS = auto()


class State(NamedTuple):
    runs: tuple[Run, ...] = ()
    paused: tuple[Run, ...] = ()


class Step(NamedTuple):
    marker: Marker
    reading: Reading | None
    move: Move
    missing: int  # numbers left out before this one
    runs: tuple[Run, ...]  # afterwards; the last is the marker's own


class _Way(NamedTuple):
    score: float
    step: Step | None = None
    before: "_Way | None" = None


class _Option(NamedTuple):
    score: float
    state: State
    move: Move
    missing: int = 0


def best_sequence(markers: Sequence[Marker]) -> list[Step]:
    ways = {State(): _Way(0.0)}
    for marker in markers:
        longer = dict(ways)
        for state, way in ways.items():
            for reading, option in _options(state, marker):
                score = way.score + marker.evidence + option.score
                if option.state not in longer or score > longer[option.state].score:
                    step = Step(marker, reading, option.move, option.missing, option.state.runs)
                    longer[option.state] = _Way(score, step, way)
        ways = dict(nlargest(_BEAM, longer.items(), key=lambda pair: pair[1].score))
    best: _Way | None = max(ways.values(), key=lambda way: way.score)
    steps = []
    while best and best.step:
        steps.append(best.step)
        best = best.before
    return steps[::-1]


def _options(state: State, marker: Marker) -> Iterator[tuple[Reading | None, _Option]]:
    if not marker.readings:
        yield None, _Option(_SIGNATURE, State(), Move.SIGNS)
    for reading in marker.readings:
        own = Run(*reading, marker.is_titled, marker.marked_level is not None)
        options = list(_continuations(state, own))
        if marker.evidence >= _ONLY_FILLS_GAPS:
            options += _openings(state, own, marker)
        yield from ((reading, option) for option in options)


def missing_in(run: Run, reading: Reading) -> int | None:
    """How many numbers a run leaves out if this comes next. None if it cannot come next."""
    if run.style != reading.style and not _is_of_one_family(run, reading):
        return None
    return missing_between(run.number, reading.number)


def _is_of_one_family(run: Run, reading: Reading) -> bool:
    """`Article III` goes on with `3.1`, whatever that is called."""
    if not _may_have_decimals(reading.style) or not _may_have_decimals(run.style):
        return False
    if len(reading.number.parts) > 1:
        return (run.style.digits == Digits.CAPITALS) == (reading.style.digits == Digits.CAPITALS)
    is_arabic = run.style.digits == reading.style.digits == Digits.ARABIC
    return is_arabic and min(run.style.kind, reading.style.kind) >= Kind.ARTICLE


def _may_have_decimals(style: Style) -> bool:
    return (
        style.kind >= Kind.PART
        and style.digits <= Digits.CAPITAL_ROMAN
        and style.punctuation in ("", ".")
    )


def _continuations(state: State, own: Run) -> Iterator[_Option]:
    reading = Reading(own.style, own.number)
    for depth, run in enumerate(state.runs):
        if (missing := missing_in(run, reading)) is not None:
            runs = (*state.runs[:depth], _advanced(run, own))
            paused = _paused(state, state.runs[depth + 1 :], own)
            score = _fit(run, own, missing) + _INNERMOST_FIRST * depth
            yield _Option(score, State(runs, paused), Move.CONTINUES, missing)
    for run in state.paused:
        if (missing := missing_in(run, reading)) is not None:
            runs = (*_holders(state.runs, own), _advanced(run, own))
            paused = tuple(other for other in state.paused if other != run)
            score = _fit(run, own, missing) + _RESUMING
            yield _Option(score, State(runs, paused), Move.RESUMES, missing)


def _advanced(run: Run, own: Run) -> Run:
    """A run keeps the style and the look of its top level."""
    return own if len(own.number.parts) == 1 else run._replace(number=own.number)


def _fit(run: Run, own: Run, missing: int) -> float:
    score = max(_GAP + _EACH_MISSING * missing, _WORST_GAP) if missing else _SUCCESSOR
    if own.style.kind == Kind.ANNEX:
        return max(score, _ANNEX)
    if len(own.number.parts) > 1:
        return score
    if run.style != own.style:
        is_first_heading = len(run.number.parts) > 1 and run.style.punctuation == ""
        score += _OTHER_STYLE / 2 if is_first_heading else _OTHER_STYLE
    score += _UNMARKED * (run.is_marked and not own.is_marked and not own.is_titled)
    return score + _OTHER_LOOK * (run.is_titled != own.is_titled) * _looks_matter(own)


def _looks_matter(own: Run) -> bool:
    return own.style.kind == Kind.UNNAMED and own.style.digits <= Digits.CAPITAL_ROMAN


def _openings(state: State, own: Run, marker: Marker) -> Iterator[_Option]:
    if own.style.kind == Kind.ANNEX:
        if not state.runs or state.runs[0][:2] != own[:2]:  # or it is a running header
            yield _Option(_ANNEX - 0.1, State((own,)), Move.OPENS)
        return
    missing = missing_before(own.number)
    late = max(_LATE_START + _EACH_MISSING * missing, _WORST_GAP) if missing else 0
    if not state.runs and marker.word and marker.has_its_own_line:
        late = max(late, _EXCERPT)
    for score, holders in _places_to_open(state.runs, own, marker):
        if len(holders) < _DEEPEST:
            paused = _paused(state, state.runs[len(holders) :], own)
            others = tuple(run for run in paused if run.style != own.style)
            yield _Option(score + late, State((*holders, own), others), Move.OPENS, missing)


def _places_to_open(
    runs: tuple[Run, ...], own: Run, marker: Marker
) -> Iterator[tuple[float, tuple[Run, ...]]]:
    holders = _holders(runs, own)
    reading = Reading(own.style, own.number)
    twins = [
        depth
        for depth, run in enumerate(holders)
        if run.style == own.style or (len(own.number.parts) > 1 and _is_twin(run, reading))
    ]
    top = sum(run.style.kind < Kind.ARTICLE for run in holders)
    has_preamble = top < len(holders) and _is_preamble(holders[top])
    is_body = _may_have_decimals(own.style) and (own.is_titled or len(own.number.parts) > 1)
    if not twins or len(own.number.parts) == 1:
        is_misplaced = is_body and has_preamble
        yield _NEW_RUN + _SAME_STYLE_INSIDE * bool(twins) + _IN_A_LIST * is_misplaced, holders
    for depth in twins:
        is_a_list = not own.is_titled and (
            holders[depth].is_titled or (marker.follows_colon and depth == 0)
        )
        yield _RESTART + _OTHER_LOOK * is_a_list, holders[:depth]
    if has_preamble and _may_have_decimals(own.style):
        yield _RESTART, holders[:top]


def _is_twin(run: Run, reading: Reading) -> bool:
    return len(run.number.parts) > 1 and _is_of_one_family(run, reading)


def _is_preamble(run: Run) -> bool:
    """The parties and the recitals, which come before section 1 and do not hold it."""
    if run.style.kind < Kind.UNNAMED or len(run.number.parts) > 1:
        return False
    is_lettered = run.style.digits != Digits.ARABIC
    return not _may_have_decimals(run.style) or (is_lettered and not run.is_titled)


def _holders(runs: tuple[Run, ...], own: Run) -> tuple[Run, ...]:
    """The open runs within which this one may lie."""
    for depth, run in enumerate(runs):
        if own.style.kind < Kind.UNNAMED:
            is_heading = run.is_titled and run.style.digits in (
                Digits.CAPITALS,
                Digits.CAPITAL_ROMAN,
            )
            can_hold = run.style.kind < own.style.kind or (
                is_heading and own.style.kind == Kind.SECTION
            )
        else:
            can_hold = len(own.number.parts) == 1 or run.style.punctuation not in ("()", ")")
        if not can_hold:
            return runs[:depth]
    return runs


def _paused(state: State, closed: tuple[Run, ...], own: Run) -> tuple[Run, ...]:
    """A chapter's heading closes the runs within the last chapter, but they may go on."""
    is_heading = own.style.kind <= Kind.ARTICLE or (
        own.is_titled and own.style.digits in (Digits.CAPITALS, Digits.CAPITAL_ROMAN)
    )
    if own.style.kind == Kind.ANNEX:
        return ()
    if not is_heading or len(own.number.parts) > 1:
        return state.paused
    going_on = [
        run
        for run in closed
        if _may_have_decimals(run.style)
        and run.style.digits == Digits.ARABIC
        and run.style != own.style
    ]
    outermost = [run for run in going_on if run.style.kind < Kind.UNNAMED or run is closed[0]]
    styles = {run.style for run in outermost}
    return (*(run for run in state.paused if run.style not in styles), *outermost)
