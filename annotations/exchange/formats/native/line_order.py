"""Order JSON Lines so that a reader which takes its types from the first chunk sees them all.

`datasets` does, and fails on a field that is null or an empty list throughout its first 10 MB.
"""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

from annotations.exchange.formats.common.json_lines import json_line

ItemT = TypeVar("ItemT")
FIRST_CHUNK_BYTES = 5 * 1000**2  # half of it, to leave room for the lines that move up


def write_filled_fields_first(lines: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    """A later line that first fills a field moves up to follow the first, with `moved_from`."""
    filled: set[str] = set()
    with TemporaryFile() as rest:
        for place, line in enumerate(lines):
            own = set(_filled(line, ""))
            if is_late := rest.tell() > FIRST_CHUNK_BYTES and not own <= filled:
                line["moved_from"] = place
            (out if is_late or not place else rest).write(f"{json_line(line)}\n".encode())
            filled |= own
        rest.seek(0)
        out.writelines(rest)


def in_own_order(items: Iterable[tuple[int | None, ItemT]]) -> Iterator[ItemT]:
    """Puts back what has moved. Each item comes with its `moved_from`."""
    waiting: dict[int, ItemT] = {}
    place = 0
    for moved_from, item in items:
        if moved_from is not None and moved_from > place and moved_from not in waiting:
            waiting[moved_from] = item
            continue
        yield item
        while (place := place + 1) in waiting:
            yield waiting.pop(place)
    yield from waiting.values()


def _filled(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _filled(inner, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _filled(inner, path)
    elif value is not None:
        yield path
