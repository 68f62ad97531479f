"""The blocks of text that every parser produces, and joining them into one frozen text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_DOCUMENT_CHARACTERS
from sidu_core.text.freezing import OffsetMap, freeze
from sidu_core.text.structure import Heading, PageStart, Removed, Structure
from sidu_core.text.word_boxes import WordBoxes

Tick: TypeAlias = Callable[[float], None]  # a parser's share of the work, and its sign of life

STRUCK_OUT = "Struck-out text left out"

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))
_AS_READ = str.maketrans(_LIGATURES | {"\xad": "", "\ufeff": ""})


@dataclass
class Block:
    """A paragraph, a heading, a list item or a table's row."""

    text: str
    level: int = 0  # of a heading
    pages: list[PageStart] = field(default_factory=list)  # by offsets into its own text
    is_title: bool = False


@dataclass(frozen=True)
class Remark:
    """`what` is the same for every file, so that an import can count them."""

    what: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.what} ({self.detail})" if self.detail else self.what


@dataclass(frozen=True)
class Document:
    text: str
    structure: Structure = field(default_factory=Structure)
    remarks: Sequence[Remark] = ()
    unlocked: bytes | None = None  # a protected PDF without its password
    boxes: WordBoxes | None = None  # of a PDF

    def titled(self, title: str) -> "Document":
        return replace(self, structure=replace(self.structure, title=title))

    def without(self, removed: Iterable[Removed]) -> "Document":
        """With a record of what was left out of its text."""
        return replace(self, structure=replace(self.structure, removed=tuple(removed)))

    @property
    def noted_structure(self) -> Structure:
        """The structure as it is stored: with the remarks, for whoever reads the text."""
        return replace(self.structure, notes=tuple(map(str, self.remarks)))


def as_read(text: str) -> str:
    return text if text.isascii() else text.translate(_AS_READ)


def raised(text: str) -> str:
    """Or 10³ would read 103. Letters stay as they are."""
    return text if any(map(str.isalpha, text)) else text.translate(_RAISED)


def table_row(cells: Sequence[Sequence[Block]]) -> list[Block]:
    """One line with tabs, unless a cell has paragraphs of its own, as in a table for layout."""
    if any(len(cell) > 1 or (cell and cell[0].level) for cell in cells):
        return [block for cell in cells for block in cell]
    line = "\t".join(cell[0].text.strip() if cell else "" for cell in cells)
    return [Block(line)] if line.strip() else []


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise SiduError(
            f"the text is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
        )


def assemble(blocks: Iterable[Block], remarks: Sequence[Remark] = ()) -> Document:
    parts, pages, headings, start = [], list[PageStart](), [], 0
    for block in blocks:
        if not (text := block.text.rstrip()):
            continue
        for offset, page in block.pages:
            if not pages or pages[-1].page != page:
                pages.append(PageStart(start + offset, page))
        if block.level:
            headings.append(
                Heading(start + len(text) - len(text.lstrip()), start + len(text), block.level)
            )
        parts.append(text)
        check_length(start + len(text))
        start += len(text) + 2
    raw = "\n\n".join(parts)
    structure = Structure(tuple(pages), tuple(headings))
    return Document(freeze(raw), structure.frozen(OffsetMap(raw)), tuple(remarks))


def counted(what: str, count: int) -> list[Remark]:
    return [Remark(what, f"{count:,}")] if count else []
