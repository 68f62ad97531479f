"""A Word document's styles and automatic numbering. Tags are without their namespace."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from sidu_core.readers.numerals import numeral

_NUMERALS = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}
_LEVELS = 9


def value(parent: Element | None, path: str) -> str | None:
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get("val", "")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId"): style for style in root.findall("style")}

    def setting(self, owner: Element, path: str) -> str | None:
        """A paragraph's or a run's own, or else that of its style or of one above that."""
        holders = (owner, *self._chain(owner))
        return next((found for one in holders if (found := value(one, path)) is not None), None)

    def of_run(self, run: Element, paragraph: Element, name: str) -> str | None:
        own = self.setting(run, f"rPr/{name}")
        return self.setting(paragraph, f"rPr/{name}") if own is None else own

    def font(self, run: Element, paragraph: Element, script: str) -> str:
        """The name of a run's font, or "" if that is the theme's or the document's usual one."""
        for holder in (run, *self._chain(run), *self._chain(paragraph)):
            fonts = holder.find("rPr/rFonts")
            if fonts is not None and f"{script}Theme" in fonts.attrib:
                break
            if fonts is not None and script in fonts.attrib:
                return fonts.attrib[script]
        return ""

    def names(self, paragraph: Element) -> list[str | None]:
        return [style.get("styleId") for style in self._chain(paragraph)]

    def heading_level(self, paragraph: Element) -> int:
        if (level := self.setting(paragraph, "pPr/outlineLvl")) is not None:
            return int(level) + 1 if int(level) < _LEVELS else 0
        for name in self._built_in_names(paragraph):
            if found := re.fullmatch(r"heading ?([1-9])|title", name):
                return int(found[1] or 1)
        return 0

    def is_title(self, paragraph: Element) -> bool:
        return self._built_in_names(paragraph)[0] == "title"

    def _built_in_names(self, paragraph: Element) -> list[str]:
        """Built-in styles have the same names in every language."""
        names = [value(style, "name") for style in self._chain(paragraph)]
        return [(name or "").lower() for name in names or [value(paragraph, "pPr/pStyle")]]

    def list_of(self, style: str) -> str | None:
        return value(self._styles.get(style), "pPr/numPr/numId")

    def _chain(self, owner: Element) -> Iterator[Element]:
        name, seen = value(owner, "pPr/pStyle") or value(owner, "rPr/rStyle"), set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


class Numbering:
    """Counts paragraphs as Word does, since clauses are cited by numbers that no file stores."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {one.get("numId"): one for one in root.findall("num")}
        self._kinds = {one.get("abstractNumId"): one for one in root.findall("abstractNum")}
        self._counts: dict[Element, dict[int, int]] = {}  # lists of one kind count together
        self._restarted: set[tuple[Element, int]] = set()

    def next_marker(self, paragraph: Element) -> str:
        own = self._lists.get(self._styles.setting(paragraph, "pPr/numPr/numId") or "")
        if own is None or (kind := self._kind(own)) is None:
            return ""
        levels = {int(one.get("ilvl", 0)): one for one in (*kind.iter("lvl"), *own.iter("lvl"))}
        depth = self._depth(paragraph, levels)
        if (level := levels.get(depth)) is None:
            return ""
        counts = self._count(own, kind, levels, depth)
        if value(level, "numFmt") == "bullet":
            return "• "

        def number(place: re.Match[str]) -> str:
            shown = levels.get(index := int(place[1]) - 1)
            style = "decimal" if level.find("isLgl") is not None else value(shown, "numFmt")
            written = numeral(counts.get(index, _start(shown)), _NUMERALS.get(style or "", "1"))
            return "" if style == "none" else written + ("." if style == "ordinal" else "")

        marker = re.sub(r"%([1-9])", number, value(level, "lvlText") or "").strip()
        return marker and f"{marker} "

    def _kind(self, own: Element) -> Element | None:
        kind = self._kinds.get(value(own, "abstractNumId"))
        if style := value(kind, "numStyleLink"):
            linked = self._lists.get(self._styles.list_of(style))
            return self._kinds.get(value(linked, "abstractNumId"))
        return kind

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        if (own := value(paragraph, "pPr/numPr/ilvl")) is not None:
            return int(own)
        by_style = {value(level, "pStyle"): depth for depth, level in levels.items()}
        linked = (by_style[name] for name in self._styles.names(paragraph) if name in by_style)
        return next(linked, int(self._styles.setting(paragraph, "pPr/numPr/ilvl") or 0))

    def _count(
        self, own: Element, kind: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        counts = self._counts.setdefault(kind, {})
        restart = value(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (own, depth) not in self._restarted:
            self._restarted.add((own, depth))
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        for below in [below for below in counts if below > depth]:
            if depth < int(value(levels.get(below), "lvlRestart") or below):
                del counts[below]
        return counts


def _start(level: Element | None) -> int:
    return int(value(level, "start") or 1)
