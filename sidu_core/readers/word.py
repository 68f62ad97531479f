"""Read a Word document as it stands with all its tracked changes accepted."""

import posixpath
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, takewhile
from xml.etree.ElementTree import Element, fromstring

from sidu_core.errors import SiduError
from sidu_core.readers.blocks import (
    STRUCK_OUT,
    Block,
    Document,
    Tick,
    as_read,
    assemble,
    counted,
    raised,
    table_row,
)
from sidu_core.readers.formulas import FORMULAS, flattened
from sidu_core.readers.numerals import numeral
from sidu_core.readers.office import open_package
from sidu_core.readers.symbols import PRIVATE, UNKNOWN_SYMBOLS, with_symbols
from sidu_core.readers.titles import confirmed_title, stated_title
from sidu_core.readers.word_styles import Numbering, Styles, value
from sidu_core.text.structure import Removed

_REMOVED = ("del", "moveFrom")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_COUNTED = {
    **dict.fromkeys(("ins", "del", "moveTo"), "Tracked changes read as accepted"),
    "commentReference": "Word comments left out",
    **dict.fromkeys(
        ("blip", "imagedata", "chart", "relIds"), "Pictures and charts, whose text is not read"
    ),
    "oMath": FORMULAS,
    "altChunk": "Embedded files left out",
}
_UNSEEN = {"Hidden text left out": ("vanish",), STRUCK_OUT: ("strike", "dstrike")}
_FORMULAS = {"f": "fraction", "sSup": "power", "sSub": "index", "sSubSup": "both"}
_OFF = (None, "0", "false", "off")
_BLOCKS_BEFORE_A_TITLE = 12


def read_word(data: bytes, tick: Tick) -> Document:
    with open_package(data) as package:
        main = _related(package, "").get("officeDocument")
        if main is None or (body := _part(package, main).find("body")) is None:
            raise SiduError("this Word document has no body")
        tick(0.5)
        paths = _related(package, main)
        wanted = ("styles", "numbering", *_NOTES.values())
        reader = _Reader({name: _part(package, paths.get(name)) for name in wanted})
        margins = [
            (kind, _part(package, path))
            for kind, path in _relations(package, main)
            if kind in ("header", "footer")
        ]
        properties = _part(package, _related(package, "").get("core-properties"))
    blocks = [*reader.blocks(body), *reader.notes()]
    met = reader.left_out + Counter(_COUNTED[x.tag] for x in body.iter() if x.tag in _COUNTED)
    removed = dict.fromkeys(
        Removed(None, kind, block.text) for kind, part in margins for block in reader.blocks(part)
    )
    met["Lines of headers and footers removed"] = len(removed)
    remarks = [remark for one in met.items() for remark in counted(*one)]
    document = assemble(blocks, remarks).without(removed)
    # Further down, the style is used for the titles of schedules.
    opening = dropwhile(lambda block: not block.is_title, blocks[:_BLOCKS_BEFORE_A_TITLE])
    styled = " ".join(block.text for block in takewhile(lambda block: block.is_title, opening))
    return document.titled(
        stated_title(styled) or confirmed_title(properties.findtext("title", ""), document.text)
    )


def _part(package: zipfile.ZipFile, path: str | None) -> Element:
    """Strict and transitional files differ in their namespaces, so those are dropped."""
    if path is None or path not in package.namelist():
        return Element("missing")
    root = fromstring(package.read(path))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.attrib:
            element.attrib = {name.rpartition("}")[2]: x for name, x in element.items()}
    return root


def _related(package: zipfile.ZipFile, path: str) -> dict[str, str]:
    return dict(_relations(package, path))


def _relations(package: zipfile.ZipFile, path: str) -> Iterator[tuple[str, str]]:
    """The kind and the path of each part that this one refers to."""
    folder, name = posixpath.split(path)
    for one in _part(package, posixpath.join(folder, "_rels", f"{name}.rels")):
        target = posixpath.normpath(posixpath.join("/", folder, one.get("Target", "")))
        yield one.get("Type", "").rpartition("/")[2], target.lstrip("/")


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through content controls and insertions."""
    # Each alternative holds the same content.
    for child in parent[:1] if parent.tag == "AlternateContent" else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _REMOVED and not child.tag.endswith("Pr"):
            yield from _within(child, *tags)


def _formula(node: Element) -> str:
    if node.tag == "t":
        return node.text or ""
    parts = [_formula(x) for x in node if x.tag not in _REMOVED and not x.tag.endswith("Pr")]
    if node.tag == "d":
        return f"({', '.join(parts)})"
    if node.tag == "rad":
        return raised("".join(parts[:-1])) + flattened("root", parts[-1:])
    return flattened(_FORMULAS.get(node.tag), parts)


def _chosen(field: Element) -> str:
    """What an old form's drop-down list or check box shows."""
    if (listed := field.find("ffData/ddList")) is not None:
        entries = [entry.get("val", "") for entry in listed.findall("listEntry")]
        return "".join(entries[int(value(listed, "result") or 0) :][:1])
    if (box := field.find("ffData/checkBox")) is not None:
        state = value(box, "checked" if box.find("checked") is not None else "default")
        return "☐" if state in _OFF else "☒"
    return ""


class _Reader:
    def __init__(self, parts: dict[str, Element]) -> None:
        self.left_out: Counter[str] = Counter()
        self._styles = Styles(parts["styles"])
        self._numbering = Numbering(parts["numbering"], self._styles)
        self._notes = {(kind, x.get("id")): x for kind in _NOTES.values() for x in parts[kind]}
        self._cited: dict[tuple[str, str | None], str] = {}
        self._note_counts: Counter[str] = Counter()

    def blocks(self, parent: Element) -> list[Block]:
        blocks, carried = [], ""
        for child in _within(parent, "p", "tbl"):
            if child.tag == "tbl":
                blocks += [Block(carried), *self._table(child)]
                carried = ""
                continue
            carried += "".join(self._run(run, child) for run in _within(child, "r", "oMath"))
            # Deleting a paragraph's mark joins it to the next.
            if all(child.find(f"pPr/rPr/{tag}") is None for tag in _REMOVED):
                marker, text = self._numbering.next_marker(child), as_read(carried).strip()
                is_shown = bool(text or marker.strip("• "))
                level, is_title = self._styles.heading_level(child), self._styles.is_title(child)
                blocks.append(Block(marker + text if is_shown else "", level, is_title=is_title))
                carried = ""
            blocks += [one for box in _within(child, "txbxContent") for one in self.blocks(box)]
        return [block for block in (*blocks, Block(carried)) if block.text.strip()]

    def notes(self) -> Iterator[Block]:
        for key, mark in list(self._cited.items()):
            if key in self._notes and (blocks := self.blocks(self._notes[key])):
                yield from (Block(f"{mark} {blocks[0].text}"), *blocks[1:])

    def _table(self, table: Element) -> Iterator[Block]:
        for row in _within(table, "tr"):
            if row.find("trPr/del") is None:
                cells = (cell for cell in _within(row, "tc") if cell.find("tcPr/cellDel") is None)
                yield from table_row(list(map(self.blocks, cells)))

    def _run(self, run: Element, paragraph: Element) -> str:
        if run.tag == "oMath":
            return _formula(run)
        look = partial(self._styles.of_run, run, paragraph)
        for what, signs in _UNSEEN.items():
            if any(look(sign) not in _OFF for sign in signs):
                self.left_out[what] += run.find("t") is not None
                return ""
        pieces = []
        for child in run:
            if child.tag == "t":
                text = self._shown(child.text or "", run, paragraph)
                pieces.append(raised(text) if look("vertAlign") == "superscript" else text)
            elif child.tag == "sym":
                code = int(child.get("char", "0"), 16)
                pieces.append(
                    with_symbols(chr(code if code > 0xFF else code | 0xF000), child.get("font", ""))
                )
            elif child.tag in _NOTES:
                pieces.append(self._cite(_NOTES[child.tag], child.get("id")))
            elif child.tag == "fldChar":
                pieces.append(_chosen(child))
            elif child.tag == "ruby":
                pieces += [text.text or "" for text in child.iterfind("rubyBase//t")]
            else:
                pieces.append(_SIGNS.get(child.tag, ""))
        self.left_out[UNKNOWN_SYMBOLS] += len(PRIVATE.findall("".join(pieces)))
        return "".join(pieces)

    def _shown(self, text: str, run: Element, paragraph: Element) -> str:
        """Word has one font for ASCII, and another for the rest of the Latin letters."""
        low, high = (self._styles.font(run, paragraph, x) for x in ("ascii", "hAnsi"))
        if low == high:
            return with_symbols(text, low)
        return "".join(with_symbols(x, low if x.isascii() else high or low) for x in text)

    def _cite(self, kind: str, note: str | None) -> str:
        self._note_counts[kind] += (kind, note) not in self._cited
        number = self._note_counts[kind]
        mark = numeral(number, "i" if kind == "endnotes" else "1")
        return self._cited.setdefault((kind, note), f"[{mark}]")
