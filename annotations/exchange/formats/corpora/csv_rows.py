"""Read the rows of a published corpus's CSV table, naming the line of any fault."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from annotations.exchange.formats.tabular.cells import as_list
from sidu_core.errors import SiduError
from sidu_core.limits import MAX_FILE_BYTES


def read_rows(
    name: str, lines: Iterable[str], required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's origin and its cells by column. `required` columns match in any case."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = iter(lines)
    first = next((line for line in lines if line.strip()), "")
    reader = csv.reader(chain([first], lines), delimiter=max(",;\t", key=first.count), strict=True)
    try:
        header = _header(name, next(reader, []), required)
        for cells in reader:
            origin = f"{name} line {reader.line_num}"
            if not any(cell.strip() for cell in cells):
                continue
            if len(cells) < len(header) or any(cell.strip() for cell in cells[len(header) :]):
                raise SiduError(f"{origin}: it has {len(cells)} cells for {len(header)} columns")
            yield origin, dict(zip(header, map(str.strip, cells), strict=False))
    except csv.Error as error:
        raise SiduError(f"{name} line {reader.line_num}: the table is damaged ({error})") from error


def listed(cell: str) -> list[str]:
    """The strings of a cell that holds a Python list."""
    if not cell:
        return []
    values = as_list(cell)
    if values is None or not all(isinstance(value, str) for value in values):
        raise SiduError(f"the cell {cell[:40]!r} is not a list of quotes")
    return [value for value in values if value.strip()]


def _header(name: str, cells: Sequence[str], required: Sequence[str]) -> list[str]:
    spelling = {column.casefold(): column for column in required}
    header = [spelling.get(cell.strip().casefold(), cell.strip()) for cell in cells]
    for column in required:
        if column not in header:
            raise SiduError(f"{name}: its first line names no column {column}")
    for column, uses in Counter(header).items():
        if column and uses > 1:
            raise SiduError(f"{name}: two columns are named {column}")
    return header
