"""Read HTML as a browser shows it. No script runs, and nothing is fetched."""

import re
from collections import Counter
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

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
from sidu_core.readers.symbols import PRIVATE, UNKNOWN_SYMBOLS, symbol_font, with_symbols
from sidu_core.readers.titles import confirmed_title

_UNSEEN = {"head", "script", "style", "template", "iframe", "svg", "select", "annotation", "rp"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
    *_HEADINGS,
}
_STRUCK = ("del", "s", "strike")
_FORMULAS = {
    "mfrac": "fraction",
    "msup": "power",
    "msub": "index",
    "msubsup": "both",
    "msqrt": "root",
}
# XHTML's way of writing these would swallow the rest of an HTML page.
_SELF_CLOSED = re.compile(r"<(?:script|style|title|textarea|iframe)\b[^<>]*/>", re.I)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FONT_FAMILY = re.compile(r"(?<![\w-])font-family\s*:([^,;]*)", re.I)
_SPACES = re.compile(r"[ \t\n\r\f]+")
_SPARE_SPACES = re.compile(r" *\n *| (?= )")


@dataclass
class _List:
    style: str | None  # None for bullets
    number: int = 1
    step: int = 1


@dataclass
class _Page:
    """Collects blocks while the tree is walked."""

    targets: list[list[Block]] = field(default_factory=lambda: [[]])  # the page, then open cells
    rows: list[list[list[Block]]] = field(default_factory=list)
    lists: list[_List] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    marker: str = ""
    depths: dict[str, int] = field(default_factory=lambda: {"pre": 0, "sup": 0})
    fonts: list[str] = field(default_factory=lambda: [""])  # of each open element
    level: int = 0
    unknown_symbols: int = 0

    def add_text(self, text: str) -> None:
        if symbol_font(self.fonts[-1]):
            text = with_symbols(text, self.fonts[-1])
            self.unknown_symbols += len(PRIVATE.findall(text))
        text = text if self.depths["pre"] else _SPACES.sub(" ", text)
        self.pieces.append(raised(text) if self.depths["sup"] else text)

    def enter(self, node: LexborNode, tag: str) -> None:
        styled = _FONT_FAMILY.search(node.attrs.sget("style"))
        face = node.attrs.sget("face").partition(",")[0] if tag == "font" else ""
        self.fonts.append(styled[1] if styled else face or self.fonts[-1])
        if tag in _BLOCKS:
            self.end_block()
        if tag in self.depths:
            self.depths[tag] += 1
        if tag == "br":
            self.pieces.append("\n")
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.targets.append([])
        elif tag == "ul":
            self.lists.append(_List(None))
        elif tag == "ol":
            step = -1 if "reversed" in node.attrs else 1
            first = 1 if step > 0 else sum(child.tag == "li" for child in node.iter())
            self.lists.append(
                _List(node.attrs.sget("type", "1"), _number(node, "start", first), step)
            )
        elif tag == "li":
            self.marker += self._next_marker(node)
        self.level = _HEADINGS.get(tag, self.level)

    def leave(self, tag: str) -> None:
        self.fonts.pop()
        if tag in _BLOCKS:
            self.end_block()
        if tag in self.depths:
            self.depths[tag] -= 1
        if tag == "tr":
            self.targets[-1] += table_row(self.rows.pop())
        elif tag in ("td", "th"):
            cell = self.targets.pop()
            (self.rows[-1] if self.rows else []).append(cell)
        elif tag in ("ul", "ol"):
            self.lists.pop()
        elif tag == "li":
            self.marker = ""
        elif tag in _HEADINGS:
            self.level = 0

    def end_block(self) -> None:
        text, self.pieces = as_read("".join(self.pieces)), []
        if not self.depths["pre"]:
            text = _SPARE_SPACES.sub(lambda spare: spare.group().strip(" "), text).strip()
        if text.strip():
            self.targets[-1].append(Block(self.marker + text, self.level))
            self.marker = ""

    def _next_marker(self, item: LexborNode) -> str:
        if not self.lists or (own := self.lists[-1]).style is None:
            return "• " if not self.marker else ""
        number = _number(item, "value", own.number)
        own.number = number + own.step
        return f"{numeral(number, own.style)}. "


def read_web_page(html: str, _tick: Tick) -> Document:
    page, left_out = _Page(), Counter[str]()
    tree = LexborHTMLParser(_SELF_CLOSED.sub("", html))
    # Not by recursion: old pages leave thousands of tags open.
    waiting: list[LexborNode | str | None] = [tree.root]
    while waiting:
        if isinstance(node := waiting.pop(), str):
            page.leave(node)
        elif node is not None:
            waiting.append(node.next)
            if node.is_text_node:
                page.add_text(node.text_content or "")
            elif not node.is_element_node or (tag := node.tag or "") in _UNSEEN:
                continue
            elif "hidden" in node.attrs or _HIDING.search(node.attrs.sget("style")):
                left_out["Hidden text left out"] += bool(node.text(strip=True))
            elif tag in _STRUCK:
                left_out[STRUCK_OUT] += 1
            elif tag == "math":
                page.add_text(_formula(node))
                left_out[FORMULAS] += 1
            else:
                page.enter(node, tag)
                waiting += [tag, node.first_child]
    page.end_block()
    left_out[UNKNOWN_SYMBOLS] = page.unknown_symbols
    document = assemble(
        page.targets[0], [remark for one in left_out.items() for remark in counted(*one)]
    )
    title = tree.css_first("head > title")
    return document.titled(confirmed_title(title.text() if title else "", document.text))


def _formula(node: LexborNode) -> str:
    parts = [_formula(child) for child in node.iter() if child.tag not in _UNSEEN]
    parts = ["".join(parts)] if node.tag == "msqrt" else parts
    return flattened(_FORMULAS.get(node.tag or ""), parts) if parts else node.text(strip=True)


def _number(node: LexborNode, attribute: str, usual: int) -> int:
    found = re.match(r"\s*-?\d{1,9}", node.attrs.sget(attribute))
    return int(found.group()) if found else usual
