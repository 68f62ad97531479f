"""Read Markdown as it is rendered. HTML in it stays text, and list items keep their numbers."""

import re
from collections.abc import Iterator, Sequence

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin

from sidu_core.readers.blocks import (
    STRUCK_OUT,
    Block,
    Document,
    Remark,
    Tick,
    assemble,
    check_length,
    counted,
    table_row,
)
from sidu_core.readers.titles import stated_title

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", re.S)
_TITLE = re.compile(r"^title:(.*(?:\n[ \t].*)*)", re.I | re.M)
_DEEPEST = 200


def read_markdown(source: str, _tick: Tick) -> Document:
    check_length(len(source))
    source = re.sub(r"\r\n?", "\n", source)
    front = _FRONT_MATTER.match(source)
    parser = MarkdownIt("js-default", {"maxNesting": _DEEPEST}).use(deflist_plugin)
    parser.disable("reference")  # or a footnote of one word would vanish as a link's address
    tokens = parser.parse(source[front.end() if front else 0 :])
    remarks = [Remark("Markdown front matter left out")] if front else []
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return assemble(
            [Block(source)], [Remark("Markdown read as plain text, being nested too deeply")]
        )
    struck = sum(child.type == "s_open" for token in tokens for child in token.children or ())
    document = assemble(_blocks(tokens), remarks + counted(STRUCK_OUT, struck))
    return document.titled(_title(front[0]) if front else "")


def _title(front_matter: str) -> str:
    """Only its own entry is parsed, since much front matter is not valid YAML."""
    if (entry := _TITLE.search(front_matter)) is None:
        return ""
    try:
        title = yaml.load(entry[1], yaml.BaseLoader)
    except yaml.YAMLError:
        title = None
    return stated_title(title if isinstance(title, str) else entry[1])


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    marker, level = "", 0
    row: list[list[Block]] | None = None
    lists: list[list[int]] = []  # the numbers that each open list's items have had
    for token in tokens:
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type.endswith("_list_open"):
            lists.append([])
        elif token.type.endswith("_list_close"):
            lists.pop()
        elif token.type == "list_item_open":
            marker += (
                f"{_number(token, lists[-1])}{token.markup} "
                if token.info
                else ("• " if not marker else "")
            )
        elif token.type == "list_item_close":
            marker = ""
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield from table_row(row or [])
            row = None
        elif token.type == "inline" and row is not None:
            row.append([Block(_inline(token))])
        elif token.type in ("inline", "fence", "code_block"):
            yield Block(marker + (_inline(token) if token.children else token.content), level)
            marker, level = "", 0


def _number(item: Token, earlier: list[int]) -> int:
    """Writers who number every item 1 leave the counting to the renderer."""
    written = int(item.info)
    earlier.append(written)
    return (
        written + len(earlier) - 1
        if earlier[0] == earlier[min(1, len(earlier) - 1)] == written
        else written
    )


def _inline(token: Token) -> str:
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    pieces, is_struck = [], False
    for child in token.children or ():
        is_struck = {"s_open": True, "s_close": False}.get(child.type, is_struck)
        pieces += [breaks.get(child.type, child.content)] if not is_struck else []
    return "".join(pieces)
