"""Read rows of cells from CSV, a workbook or JSON, and find the header among them."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from annotations.exchange.formats.common.json_lines import json_objects
from annotations.exchange.formats.common.table_columns import ROLES, plain, usual_names
from annotations.exchange.records import Remarks
from sidu_core.errors import SiduError
from sidu_core.limits import MAX_FILE_BYTES

_ROWS_ABOVE_A_HEADER = 30
_TRIAL_ROWS = 200
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ \t]*(?:\r\n|\r|\n)', re.I)


class Row(NamedTuple):
    origin: str
    cells: list[str]
    fault: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: list[Row]
    starts_with_header: bool = False  # for certain


def csv_sheet(name: str, content: str, text_names: Collection[str]) -> Sheet:
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _SEPARATOR_LINE.match(content):
        content, delimiters = "\n" + content[declared.end() :], declared[1]
    else:
        delimiters = "\t,;|" if name.lower().endswith(".tsv") else ",;\t|"
    dialects: list[dict[str, Any]] = [
        {"delimiter": x, "skipinitialspace": skips} for x in delimiters for skips in (False, True)
    ]
    dialects += [{"delimiter": "\t", "quoting": csv.QUOTE_NONE}] if "\t" in delimiters else []
    lines = io.StringIO(content, newline="").readlines()

    def fit(dialect: dict[str, Any]) -> tuple[bool, float, int, int]:
        rows = list(islice(_csv_rows(name, lines, dialect), _TRIAL_ROWS))
        header, *body = rows[header_place(rows, text_names) :] or [Row("", [])]
        names_text = any(plain(cell) in text_names for cell in header.cells) and header.filled > 1
        even = sum(not x.fault and len(x.cells) == len(header.cells) for x in body) / (
            len(body) or 1
        )
        stray = sum(cell.startswith(' "') for row in rows for cell in row.cells)
        is_split = header.filled > 1 and even > 0.5
        return names_text or is_split, even, len(header.cells), -stray

    dialect = max(dialects, key=fit)
    rows = list(_csv_rows(name, lines, dialect))
    if dialect["delimiter"] == "\t" and "quoting" not in dialect:
        # Many TSV files know no quoting, and have quotation marks as text.
        unquoted = list(_csv_rows(name, lines, dialect | {"quoting": csv.QUOTE_NONE}))
        is_doubtful = len(unquoted) > len(rows) or any(row.fault for row in rows)
        widths = {len(row.cells) for row in unquoted}
        rows = unquoted if is_doubtful and len(widths) == 1 and widths != {1} else rows
    return Sheet(name, rows)


def json_sheet(name: str, content: str, remarks: Remarks) -> Sheet:
    objects = list(json_objects(name, content, remarks))
    header = list(dict.fromkeys(key for _, value in objects for key in value))
    rows = [Row(origin, [_as_cell(value.get(key)) for key in header]) for origin, value in objects]
    return Sheet(name, [Row(name, header), *rows], starts_with_header=True)


def header_place(rows: Sequence[Row], text_names: Collection[str]) -> int:
    """A title and notes may stand above it."""
    first, known = rows[:_ROWS_ABOVE_A_HEADER], usual_names(*ROLES)
    widths = [max(i for i, x in enumerate(["-", *row.cells]) if x.strip()) for row in first]
    usual = max(set(widths), key=lambda width: (widths.count(width), width), default=0)
    likely = []
    for place, row in enumerate(first):
        names = {plain(cell) for cell in row.cells if len(cell) < 100}
        is_widest_so_far = row.filled > 1 and max(widths[:place], default=0) < widths[place]
        is_telling = "text" in names or len(names & known) > 1 or max(widths) == 1
        if (found := names & {*text_names, *known}) and (is_widest_so_far or is_telling):
            likely.append((-len(found), -widths[place], place))
    plausible = (place for place, width in enumerate(widths) if width >= min(usual, 3))
    return min(likely)[2] if likely else next(plausible, 0)


def column_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Each is distinct."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, start=1):
        name = " ".join(cell.split()) or f"Column {number}"
        names[name + (f" (column {number})" if name in names else "")] = None
    return tuple(names)


def _csv_rows(name: str, lines: list[str], dialect: dict[str, Any]) -> Iterator[Row]:
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        origin = f"{name} line {reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            is_cut = "end of data" in str(error)
            cause = "is never closed; is the file cut off?" if is_cut else "has text after its end"
            yield Row(origin, [], f"a cell in quotation marks {cause}")
            continue
        if cells is None:
            return
        if any(map(str.strip, cells)):
            yield Row(origin, cells)


def fitted(row: Row, width: int) -> list[str]:
    if row.fault:
        raise SiduError(row.fault)
    if len(row.cells) < width or any(map(str.strip, row.cells[width:])):
        raise SiduError(
            f"it has {len(row.cells)} cell{'s' if len(row.cells) > 1 else ''} for {width} columns"
        )
    return row.cells[:width]


def _as_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
