"""Read the labels in a cell, as people type them and as other programs write them."""

import re
from collections.abc import Collection, Iterable

from annotations.exchange.formats.common.label_studio_values import choice_name
from annotations.exchange.formats.tabular.cells import as_structure, flag
from sidu_core.errors import SiduError

_SEPARATOR = re.compile(r"[;|\r\n]")
# doccano joins labels with this. It is not the sign in `C#` or `Issue #5`.
JOINING_HASH = re.compile(r"(?<=\S)#(?=[^#\s])")
_QUOTED = r"""'[^']*'|"[^"]*\""""
# NumPy writes no commas, and Python would read ['a' 'b'] as the one name ab.
_QUOTED_NAMES = re.compile(rf"(?:\[|c?\()\s*(?:(?:{_QUOTED})[\s,]*)+[\])]")
_IN_BRACKETS = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")
_DAMAGED = re.compile(rf"\[\s*[\[{{]|\{{\s*(?:{_QUOTED})\s*:|\[\s*[\"'][^\]]*$")
_ITEM = re.compile(rf"(?:{_QUOTED})(?=\s*(?:[,;|\n]|$))|[^,;|\s][^,;|\r\n]*")


class LabelCells:
    """A comma or a # may be part of a name, so it parts only labels that also occur alone."""

    def __init__(self, every_cell: Iterable[str], *, is_from_doccano: bool) -> None:
        self._is_from_doccano = is_from_doccano
        self._known: set[str] = set()
        for cell in every_cell:
            try:
                self._known.update(_listed(cell) or self._parts(cell))
            except SiduError:  # its row is refused when it is read
                continue

    def names(self, cell: str) -> list[str]:
        if (listed := _listed(cell)) is not None:
            return listed
        return [name for part in self._parts(cell) for name in _parted(part, self._known)]

    def _parts(self, cell: str) -> list[str]:
        parted = JOINING_HASH.sub(";", cell) if self._is_from_doccano else cell
        return _filled(_SEPARATOR.split(parted))


def _parted(name: str, known: Collection[str]) -> list[str]:
    for pieces in (name.split(","), JOINING_HASH.split(name)):
        parts = [piece.strip() for piece in pieces]
        if parts[1:] and all(part in known for part in parts):
            return [name] if re.fullmatch(r"\d+,\d+", name) else parts
    return [name]


def _listed(cell: str) -> list[str] | None:
    """The names of a cell in brackets of any kind."""
    cell = cell.strip()
    if _QUOTED_NAMES.fullmatch(cell) and "\\" not in cell:
        return _filled(name[1:-1] for name in re.findall(_QUOTED, cell))
    if (structure := as_structure(cell)) is not None:
        return _filled(_names_in(structure, cell))
    if _DAMAGED.match(cell):
        raise _no_labels(cell)
    if _IN_BRACKETS.fullmatch(cell):
        items = (item.strip() for item in _ITEM.findall(cell[1:-1]))
        return _filled(item[1:-1] if re.fullmatch(_QUOTED, item) else item for item in items)
    return None


def _names_in(value: object, cell: str) -> list[str]:
    match value:
        case None:
            return []
        case str() | int() | float():
            return [str(value)]
        case {"choices": list(chosen)} | {"taxonomy": list(chosen)}:  # Label Studio's
            return [choice_name(choice) for choice in chosen]
        case dict() if all(flag(str(applies)) is not None for applies in value.values()):
            return [str(name) for name, applies in value.items() if flag(str(applies))]
        case list() if not any(isinstance(item, list | tuple) for item in value):
            return [name for item in value for name in _names_in(item, cell)]
    raise _no_labels(cell)


def _no_labels(cell: str) -> SiduError:
    return SiduError(f"{cell[:40]!r} is not a list of labels, such as Late; Damage")


def _filled(names: Iterable[str]) -> list[str]:
    return [name for name in map(str.strip, names) if name]
