"""Read the lists, ranges and flags that people type into a cell."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

from annotations.exchange.formats.common.json_lines import is_too_deep
from sidu_core.errors import SiduError

_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x", "ja", "wahr"), True) | dict.fromkeys(
    ("", "0", "0.0", "false", "no", "n", "nein", "falsch"), False
)
_RANGE = re.compile(r"\s*(\d+)\s*[-–:]\s*(\d+)\s*")
_OFFSET = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")


class Range(NamedTuple):
    start: int
    end: int
    label: str | None = None
    quote: str | None = None


def as_structure(cell: str) -> list[Any] | dict[Any, Any] | None:
    """The list or the mapping that a cell holds, in JSON or in Python."""
    if not (cell := cell.strip()).startswith(("[", "{")):
        return None
    with warnings.catch_warnings(action="ignore"):  # about backslashes in the quotes
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                found = parse(cell)
                return found if isinstance(found, list | dict) and not is_too_deep(found) else None
    return None


def as_list(cell: str) -> list[Any] | None:
    return found if isinstance(found := as_structure(cell), list) else None


def flag(cell: str) -> bool | None:
    return _FLAGS.get(cell.strip().casefold())


def offset(cell: object) -> int:
    if (found := _OFFSET.fullmatch(str(cell).strip())) is None:
        raise SiduError(f"the offset {str(cell)[:40]!r} is not a whole number from 0 up")
    return int(found[1])


def ranges(cell: str) -> list[Range]:
    """`9-13; 20-25`, or a list of `[start, end, label]` or of objects with those fields."""
    listed = as_list(cell)
    if listed is None:
        found = [_RANGE.fullmatch(part) for part in re.split(r"[;,|\n]", cell) if part.strip()]
        listed = [part and list(part.groups()) for part in found]
    elif listed and all(isinstance(item, int) for item in listed):
        listed = [listed]
    return [one for item in listed for one in _ranges_of(item, cell)]


def _ranges_of(item: object, cell: str) -> list[Range]:
    if isinstance(item, list | tuple) and len(item) in (2, 3):
        return [Range(offset(item[0]), offset(item[1]), *map(str, item[2:]))]
    if isinstance(item, dict):
        edges = (item.get(edge, item.get(f"{edge}_offset")) for edge in ("start", "end"))
        start, end = map(offset, edges)
        labels = next((item[key] for key in ("labels", "label", "choices") if key in item), None)
        quote = item.get("quote", item.get("text"))
        return [
            Range(start, end, None if label is None else str(label), quote and str(quote))
            for label in (labels if labels and isinstance(labels, list) else [labels or None])
        ]
    raise SiduError(f"{cell[:40]!r} is not a list of ranges, such as 9-13; 20-25")
