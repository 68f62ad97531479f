"""AsyLex: Canadian refugee decisions, beside tables of outcomes, sentences and entities.

The layout comes from the data set's card, and is not checked against its files.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO

from annotations.exchange.formats.common.archives import Members, archive_members
from annotations.exchange.formats.common.quotes import QuoteFinder
from annotations.exchange.formats.common.spool import spooled
from annotations.exchange.formats.corpora.csv_rows import listed, read_rows
from annotations.exchange.records import DocumentRecord, Remarks
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from sidu_core.errors import SiduError
from sidu_core.text.files import naming
from sidu_core.text.freezing import freeze

GOLD, SILVER = "test_dataset_gold.csv", "train_dataset_silver.csv"
ENTITIES = "main_and_case_cover_all_entities_inferred.csv"

_SENTENCES = "determination_label_extracted_sentences.csv"
_TEXTS = "cases_anonymized_txt_raw"
_TEXT_NAME = re.compile(r"\d{4}canlii0*(\d+)\.txt", re.IGNORECASE)
_ID = "decisionID"
_NUMBER = re.compile(r"0*(\d+?)(\.0)?")  # pandas writes 12.0 in a column that has gaps
_OUTCOMES = {"0": "Rejected", "1": "Granted", "2": "Uncertain"}
_NORP = ("chinese", "haitian", "roma", "muslim", "nigerian", "indian", "christian")
_PEOPLE = Author("AsyLex annotators (Barale et al. 2023)")
_MODELS = Author("AsyLex models (Barale et al. 2023)", is_model=True)


@dataclass
class _Case:
    origin: str
    split: str | None = None
    labels: dict[Author, list[str]] = field(default_factory=dict)
    quotes: list[tuple[str, str]] = field(default_factory=list)  # each with its label
    is_labelled_by_quotes: bool = False


def read_outcomes(
    members: Members, remarks: Remarks, encoding: str | None
) -> Iterator[DocumentRecord]:
    cases: dict[str, _Case] = {}
    for table, author, split in ((GOLD, _PEOPLE, "test"), (SILVER, _MODELS, "train")):
        for origin, number, cell in _cells(members, table, ["decision_outcome"], remarks, encoding):
            outcome = _OUTCOMES.get(cell[0].removesuffix(".0"))
            if outcome is None:
                raise SiduError(f"{origin}: the outcome {cell[0]!r} is not 0, 1 or 2")
            given = cases.setdefault(number, _Case(origin, split)).labels.setdefault(author, [])
            if outcome not in given:
                given.append(outcome)
    if not cases:
        raise SiduError(f"it has no outcomes; they stand in {GOLD} and {SILVER}")
    for number, case in list(cases.items()):
        if any(len(outcomes) > 1 for outcomes in case.labels.values()):
            remarks.add("Decisions skipped because one table gives them several outcomes", number)
            del cases[number]
    column = "extracted_sentences_determination"
    for origin, number, cell in _cells(members, _SENTENCES, [column], remarks, encoding):
        if case_found := cases.get(number):
            [outcome] = next(iter(case_found.labels.values()))
            with naming(origin):
                case_found.quotes += [(quote, outcome) for quote in listed(cell[0])]
    for number in (number for number, case in cases.items() if not case.quotes):
        remarks.add(f"Decisions for which {_SENTENCES} gives no evidence", number)
    scheme = [LabelSpec(name, "Outcome") for name in _OUTCOMES.values()]
    yield from _records(members, cases, scheme, remarks, encoding)


def read_norp(members: Members, remarks: Remarks, encoding: str | None) -> Iterator[DocumentRecord]:
    quotes = defaultdict(list)
    for _, number, (sentence, entities) in _cells(
        members, ENTITIES, ["Text", "NORP"], remarks, encoding
    ):
        named = set(re.findall(r"\w+", entities.casefold()))
        for label in filter(named.__contains__, _NORP):
            quotes[number].append((sentence, label))
    cases = {number: _quoted_case(f"decision {number}", own) for number, own in quotes.items()}
    if not cases:
        raise SiduError(f"it has no {ENTITIES} that names one of {', '.join(_NORP)}")
    yield from _records(members, cases, list(map(LabelSpec, _NORP)), remarks, encoding)


def _cells(
    members: Members, table: str, columns: Sequence[str], remarks: Remarks, encoding: str | None
) -> Iterator[tuple[str, str, list[str]]]:
    """Origin, decision number and cells. The tables are large, and are read as a stream."""
    for path, stream in members():
        if path.name != table:
            continue
        decoded = io.TextIOWrapper(stream, encoding=encoding or "utf-8", newline="")
        lines = (line.removeprefix("\ufeff") for line in decoded)
        try:
            for origin, row in read_rows(table, lines, [_ID, *columns]):
                if number := _NUMBER.fullmatch(row[_ID]):
                    yield origin, number[1], [row[column] for column in columns]
                else:
                    remarks.add(f"Rows skipped because their {_ID} is not a number", origin)
        except UnicodeError as error:
            raise SiduError(f"{table}: it is not {encoding or 'UTF-8'}") from error


def _records(
    members: Members,
    cases: Mapping[str, _Case],
    scheme: Sequence[LabelSpec],
    remarks: Remarks,
    encoding: str | None,
) -> Iterator[DocumentRecord]:
    def key_of(path: PurePosixPath) -> str | None:
        named = _TEXT_NAME.fullmatch(path.name)
        return path.name if named and named[1] in cases else None

    with spooled(lambda: _with_inner_archive(members), key_of, remarks, encoding) as files:
        by_number = defaultdict(list)
        for file in sorted(files):
            by_number[_TEXT_NAME.sub(r"\1", file)].append(file)
        if not by_number:
            raise SiduError(f"it has none of the decisions; they come in {_TEXTS}.tar.gz")
        for number, case in cases.items():
            texts: dict[str, str] = {}
            for name in by_number[number]:
                with naming(name):
                    texts |= {name: freeze(files[name])} if files[name].strip() else {}
            for name, own in _assign(number, texts, case, remarks):
                finder, spans = QuoteFinder(name, texts[name], remarks), []
                for quote, label in dict.fromkeys(own.quotes):
                    spans += finder.spans([quote], label, _MODELS)
                yield DocumentRecord(
                    own.origin, name, texts[name], own.split, own.labels, spans, tuple(scheme)
                )


def _with_inner_archive(members: Members) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """The decisions' archive is left closed if it has been unpacked beside itself."""
    is_unpacked = any(_TEXT_NAME.fullmatch(path.name) for path, _ in members())
    for path, stream in members():
        if path.name.startswith(f"{_TEXTS}.") and not is_unpacked:
            yield from archive_members(stream)()
        else:
            yield path, stream


def _assign(
    number: str, texts: Mapping[str, str], case: _Case, remarks: Remarks
) -> list[tuple[str, _Case]]:
    """A number omits the year and may fit several files; the quoted sentences tell them apart."""
    if len(texts) <= 1:
        if not texts:
            remarks.add("Decisions skipped because their text is missing or empty", number)
        return [(name, case) for name in texts]
    found = {}
    for name, text in texts.items():
        finder = QuoteFinder(name, text, remarks)
        found[name] = [pair for pair in case.quotes if finder.places(pair[0])[0]]
    if case.is_labelled_by_quotes:
        for _ in set(case.quotes).difference(*found.values()):
            remarks.add("Quotes skipped because their text lacks them", number)
        return [(name, _quoted_case(case.origin, own)) for name, own in found.items() if own]
    most = max(map(len, found.values()))
    best = [name for name, own in found.items() if len(own) == most]
    if len(best) > 1:
        remarks.add("Decisions skipped because their number fits several texts equally", number)
        return []
    return [(best[0], case)]


def _quoted_case(origin: str, quotes: list[tuple[str, str]]) -> _Case:
    labels = {_MODELS: list(dict.fromkeys(label for _, label in quotes))}
    return _Case(origin, None, labels, quotes, is_labelled_by_quotes=True)
