"""Tell the entries of a contents list from the sections that they name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sidu_core.outline.markers import Marker, Position, is_within
from sidu_core.outline.numbering import Kind
from sidu_core.outline.titles import is_sentence

# Leaders or a wide gap, and then a page number.
POINTS_TO_A_PAGE = re.compile(
    r"(?:(?:\. ?){4}|…|_{4})[\s.…_]*\d{1,4}\b|(?:\t|\s{3})\d{1,4}[^\S\n]*$", re.M
)
_LEADERS = re.compile(r"(?:\. ?){5}|…{2}")
_LONGEST_ENTRY = 220
_HAS_A_SENTENCE = re.compile(r"[a-zäöüß]{2}[.;:]\s+[A-ZÄÖÜ]\w* [a-zäöü]|[a-z] [a-zäöüß]+\.\s*$")
_IS_AN_ITEM = re.compile(r"^\W*[a-zäöü]|(?:[,;]| und| oder| and| or)$")
_KEY_LETTERS = 10
_FRONT = 0.25  # of the text, where annexes are only listed
_TOP = 1500  # characters, where "Exhibit 10.28" names the whole filing


def split_off_contents(
    text: str, markers: Sequence[Marker]
) -> tuple[list[Marker], list[tuple[int, int]]]:
    """The markers that may open sections, and where the contents lists lie."""
    clear = [x for x in markers if x.readings and (x.is_titled or x.position.value >= 0)]
    ends = [*(one.start for one in clear[1:]), len(text)]
    entries = {
        x.start: text[x.end : min(end, x.end + 2 * _LONGEST_ENTRY)]
        for x, end in zip(clear, ends, strict=False)
    }
    listed = {one.start: one for one in clear if _has_leaders(entries[one.start])}
    last_use = {_key(one, entries): one.start for one in clear}
    for run in _runs_without_text(clear, entries):
        listed |= {one.start: one for one in _listed_in(run, entries, last_use, len(text))}
    lists = _joined((x.start, _line_end(x, entries[x.start])) for x in listed.values())
    filing = _filing_numbers(clear)
    kept = [one for one in markers if one.start not in filing and not is_within(lists, one.start)]
    return kept, lists


def _line_end(marker: Marker, entry: str) -> int:
    line = re.match(r"\s*[^\n]*", entry[:_LONGEST_ENTRY])
    return marker.end + (line.end() if line else 0)


def _joined(entries: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """What lies between two entries that are close together belongs to their list."""
    lists: list[tuple[int, int]] = []
    for start, end in sorted(entries):
        is_near = bool(lists) and start - lists[-1][1] < 2 * _LONGEST_ENTRY
        lists.append((lists.pop()[0] if is_near else start, end))
    return lists


def _has_leaders(entry: str) -> bool:
    line = entry.strip().partition("\n")[0][:_LONGEST_ENTRY]
    leaders = _LEADERS.search(line)
    return leaders is not None and not _HAS_A_SENTENCE.search(line[: leaders.start()])


def _key(marker: Marker, entries: dict[int, str]) -> tuple[str, str]:
    title = re.split(r"[.\n]", entries[marker.start][:80].lstrip(". \n"))[0]
    letters = re.sub(r"[\W\d_]", "", title)[:_KEY_LETTERS].casefold()
    return marker.written.casefold(), marker.word if _is_annex(marker) else letters


def _runs_without_text(markers: list[Marker], entries: dict[int, str]) -> Iterator[list[Marker]]:
    """Markers that follow each other with only a title between, and the one after the last."""
    run: list[Marker] = []
    for marker in markers:
        entry = " ".join(entries[marker.start].split())
        if marker.marked_level or _key(marker, entries) in {_key(x, entries) for x in run[:3]}:
            yield run
            run = []
        if not marker.marked_level:
            run.append(marker)
        if _has_text(entry):
            yield run
            run = []
    yield run


def _has_text(entry: str) -> bool:
    has_words = _HAS_A_SENTENCE.search(entry) or _IS_AN_ITEM.search(entry) or is_sentence(entry)
    return len(entry) > _LONGEST_ENTRY or bool(has_words)


def _listed_in(
    run: list[Marker], entries: dict[int, str], last_use: dict[tuple[str, str], int], length: int
) -> list[Marker]:
    if len(run) < 2:
        return []
    repeated = [
        index
        for index, one in enumerate(run)
        if last_use[_key(one, entries)] > run[-1].start
        and _key(one, entries)[1]
        and not _is_a_paragraph(one)
        and not is_sentence(entries[one.start].strip().partition("\n")[0])
    ]
    paged = [
        index for index, one in enumerate(run) if re.search(r"\s\d{1,3}\s*$", entries[one.start])
    ]
    is_pair = len(repeated) == 2 and len({run[index].readings[0].style for index in repeated}) == 1
    named = sorted(
        {*repeated, *(paged if len(paged) > 4 and run[0].start < _FRONT * length else ())}
    )
    is_list = (len(named) > 2 or is_pair) and 2 * len(named) > named[-1] - named[0]
    listed = run[named[0] : named[-1] + 1] if is_list else []
    annexes = [one for one in run if _is_annex(one)]
    if len(annexes) > 1 and (run[0].start < _FRONT * length or is_list):
        listed += [one for one in annexes if one.start < _FRONT * length or not is_list]
    return listed


def _filing_numbers(markers: list[Marker]) -> set[int]:
    """An annex's name at the very top, and on later pages, names the whole text."""
    names = set()
    for marker in markers:
        if marker.start > _TOP or (marker.is_titled and not _is_annex(marker)):
            break
        if (
            _is_annex(marker)
            and not marker.marked_level
            and marker.position is not Position.WRAPPED_LINE
        ):
            names.add((marker.word, marker.written))
    return {one.start for one in markers if (one.word, one.written) in names}


def _is_a_paragraph(marker: Marker) -> bool:
    """Many a `(1)` begins with the same words, and no contents list names it."""
    has_a_title = marker.title is not None and marker.title.is_clear
    return marker.readings[0].style.punctuation == "()" and not has_a_title


def _is_annex(marker: Marker) -> bool:
    return marker.readings[0].style.kind == Kind.ANNEX
