"""Turn a table's rows into documents. Rows with the same name and text are one document."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from annotations.exchange.formats.common.label_studio_values import check_is_text, is_flat_export
from annotations.exchange.formats.common.offsets import Claim, Placer
from annotations.exchange.formats.common.quotes import QuoteFinder
from annotations.exchange.formats.common.table_columns import Roles, plain
from annotations.exchange.formats.tabular import cells
from annotations.exchange.formats.tabular.label_cells import JOINING_HASH, LabelCells
from annotations.exchange.records import (
    UNNAMED_AUTHOR,
    DocumentRecord,
    Remarks,
    SpanRecord,
    author_named,
    united,
)
from annotations.projects.names import clean_name, document_name
from annotations.projects.people import Author
from sidu_core.errors import SiduError

_UNLABELLED_EVIDENCE = "Evidence"
_DOCCANO_COLUMNS = {"id", "label", "comments"}
_Row = Mapping[str, str]


class RowReader:
    def __init__(
        self, roles: Roles, rows: Sequence[tuple[str, _Row]], placer: Placer, remarks: Remarks
    ) -> None:
        self._roles = roles
        self._rows = rows
        self._placer = placer
        self._remarks = remarks
        self._used = {column for columns in roles.values() for column in columns}
        columns = roles.get("labels", ())
        values = {column: {row[column] for _, row in rows} for column in columns}
        # A single column of 0 and 1 names two classes; several are a label each.
        self._ticked = {
            column
            for column, own in values.items()
            if len(columns) > 1 and all(cells.flag(value) is not None for value in own)
        }
        header = rows[0][1].keys() if rows else set[str]()
        self._is_from_label_studio = is_flat_export(header)
        self._label_cells = LabelCells(
            chain.from_iterable(values.values()),
            is_from_doccano=set(map(plain, header)) >= _DOCCANO_COLUMNS,
        )

    def records(self) -> Iterator[DocumentRecord]:
        documents: dict[tuple[str, str], list[DocumentRecord]] = defaultdict(list)
        for origin, row in self._rows:
            with self._remarks.checking(origin):
                record = self._record(origin, row)
                earlier = documents[record.name, record.text]
                if earlier and record.split not in (None, earlier[0].split):
                    self._remarks.add("Rows whose document keeps an earlier row's split", origin)
                if earlier and record.extra != earlier[0].extra:
                    self._remarks.add(
                        "Rows whose document keeps an earlier row's other columns", origin
                    )
                if earlier and any(
                    earlier[-1].labels.get(x, own) != own for x, own in record.labels.items()
                ):
                    self._remarks.add(
                        "Rows that add labels to an earlier row's document and author", origin
                    )
                earlier.append(record)
        yield from map(united, documents.values())

    def _cell(self, row: _Row, role: str) -> str:
        return row[self._roles[role][0]].strip() if role in self._roles else ""

    def _record(self, origin: str, row: _Row) -> DocumentRecord:
        author, labels = self._author(row), self._labels(origin, row)
        quotes = [row[column].strip() for column in self._roles.get("quotes", ())]
        ranges = self._ranges(row, quotes)
        note, raw = self._cell(row, "note"), row[self._roles["text"][0]]
        if self._is_from_label_studio:
            is_bare = any(not x.quote for x in ranges)
            check_is_text(raw, origin, self._remarks, has_bare_spans=is_bare)
        claims: list[Claim] = [
            (
                SpanRecord(
                    x.start, x.end, self._evidence_label(row, labels, x.label), author, note
                ),
                x.quote,
            )
            for x in ranges
        ]
        padded, spans = self._placer.place(raw, claims, origin)
        text, padding = padded.strip(), len(padded) - len(padded.lstrip())
        spans = [
            replace(x, start=max(0, x.start - padding), end=min(len(text), x.end - padding))
            for x in spans
        ]
        if not ranges and any(quotes):
            finder, label = (
                QuoteFinder(origin, text, self._remarks),
                self._evidence_label(row, labels),
            )
            for quote in (quote for cell in quotes if cell for quote in _quotes(cell, finder)):
                found = finder.spans([quote], label, author)
                spans += [replace(x, note=f"{note} {x.note}".strip()) for x in found]
        elif any(quotes):
            quoted = "".join("".join(quotes).split())
            for covered in (text[span.start : span.end] for span in spans):
                if "".join(covered.split()) not in quoted and not any(x.quote for x in ranges):
                    raise SiduError(f"its offsets cover {covered[:40]!r}, which it does not quote")
        if note and not spans:
            self._remarks.add("Notes left out because their row has no evidence", origin)
        split = self._cell(row, "split")
        others = {
            name: cell for name, cell in row.items() if name not in self._used and cell.strip()
        }
        return DocumentRecord(
            origin,
            document_name(" ".join(self._cell(row, "name").split()), text),
            text,
            clean_name(split, "split") if split else None,
            {author: labels},
            spans,
            extra={"columns": others} if others else {},
        )

    def _author(self, row: _Row) -> Author:
        name, by_model = self._cell(row, "annotator"), self._cell(row, "model-labelled")
        if (is_model := cells.flag(by_model)) is None:
            raise SiduError(f"{by_model[:40]!r} does not say whether it is model-labelled")
        author = author_named(name) if name else UNNAMED_AUTHOR
        return replace(author, is_model=author.is_model or is_model)

    def _labels(self, origin: str, row: _Row) -> list[str]:
        names = []
        for column in self._roles.get("labels", ()):
            if column in self._ticked:
                names += [column] if cells.flag(row[column]) else []
            else:
                names += self._label_cells.names(row[column])
        if any("," in name for name in names):
            self._remarks.add("Labels with a comma, read as one; a semicolon parts several", origin)
        if any(map(JOINING_HASH.search, names)):
            self._remarks.add("Labels with a #, read as one; a semicolon parts several", origin)
        return list(dict.fromkeys(clean_name(name, "label") for name in names))

    def _ranges(self, row: _Row, quotes: list[str]) -> list[cells.Range]:
        found = cells.ranges(self._cell(row, "offsets"))
        if any(edges := [self._cell(row, "start"), self._cell(row, "end")]):
            quote = quotes[0] if len(quotes) == 1 and quotes[0] else None
            found.append(cells.Range(cells.offset(edges[0]), cells.offset(edges[1]), None, quote))
        return found

    def _evidence_label(self, row: _Row, labels: list[str], own: str | None = None) -> str:
        if named := own or self._cell(row, "evidence-label"):
            return clean_name(named, "label")
        if len(labels) > 1:
            raise SiduError(
                f"its evidence could be for {' or '.join(labels)}; give each label a row, or the "
                "evidence a column with its label"
            )
        return labels[0] if labels else _UNLABELLED_EVIDENCE


def _quotes(cell: str, finder: QuoteFinder) -> list[str]:
    """The cell as one quote if the text has that, and otherwise as a list."""
    listed = cells.as_list(cell)
    if listed is not None and all(isinstance(quote, str) for quote in listed):
        readings = [listed]
    else:
        separators = (r"\||\r?\n", r"[|;]|\r?\n", r"[|;…]|\.\.\.|\r?\n")
        readings = [[cell], *(re.split(separator, cell) for separator in separators)]
    lacking: list[str] = []
    for reading in readings:
        quotes = [quote.strip() for quote in reading if quote.strip()]
        found = [finder.places(quote) for quote in quotes]
        # Loosely, "a | b" would match where a stands just before b.
        is_doubtful = len(quotes) == 1 and bool(found[0][1]) and bool(re.search(r"[|;]", cell))
        lacking = [quote for quote, (places, _) in zip(quotes, found, strict=True) if not places]
        if not lacking and not (is_doubtful and reading is not readings[-1]):
            return quotes
    raise SiduError(f"its text lacks the quote {lacking[0][:60]!r}")
