"""Translate text that is set in a symbol font, where "£ 5 mA" shows as "≤ 5 μA".

Files keep such text as the font's own codes: in Unicode's private area, or as the Latin letters
that have the same codes.
"""

import re
from functools import lru_cache

PRIVATE = re.compile("[\ue000-\uf8ff]")
UNKNOWN_SYMBOLS = "Symbols that stand for no known character"

_FIRST_PRIVATE = 0xF000
_FONT = re.compile(
    r"(?:[a-z]{6}\+)?(?:(?P<symbol>symbol(?:ps)?|standardsym(?:l|bolsps))"
    r"|(?P<dingbats>wingdings[23]?|webdings))(?:mt|regular|regu|bold|italic|identityh)*"
)


def _from(first: int, characters: str) -> dict[int, str]:
    return {code: one for code, one in enumerate(characters, first) if one != " "}


_SYMBOL = (
    _from(0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _from(0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉")
    | _from(0xD0, "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": (
        _from(0x6C, "●❍■☐☐❑❒⬧⧫◆❖")
        | _from(0xFB, "✗✓☒☑")
        | {0x78: "☒", 0x9F: "•", 0xA1: "○", 0xA7: "▪", 0xA8: "☐", 0xD8: "➢", 0xE0: "→", 0xE8: "➔"}
    ),
    "wingdings2": {0xA3: "☐", 0x52: "☑", 0x53: "☒", 0x54: "☒"},
}
_IN_ANY_FONT = {0xB7: "•"}
# The space, and the signs and pieces of tall brackets for which Adobe has private codes of its own.
_ALWAYS = (
    {_FIRST_PRIVATE + 0x20: " "} | _from(0xF6D9, "©®™") | _from(0xF8E8, "®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)
# Adobe's StandardEncoding, through which some PDFs name the codes, where it is not Latin-1.
_STANDARD = (
    {0x27: "’", 0x60: "‘"}
    | _from(0xA4, "⁄ ƒ ¤'“ ‹›ﬁﬂ –†‡·  •‚„” …‰   `´ˆ˜¯˘˙¨ ˚¸ ˝˛ˇ—")
    | _from(0xE1, "Æ ª    ŁØŒº     æ   ı  łøœß")
)
_STANDARD_CODES = {character: code for code, character in _STANDARD.items()}
# In thousandths of the size, for the glyphs that one character may stand for.
_BY_WIDTH = {
    167: "⁄", 250: "·⋅", 329: "⟨⟩", 384: "⎛⎟⎠⎡⎣⎤⎦", 460: "•", 500: "‾", 549: "×÷≡", 576: "µ",
    603: "↓⇓", 686: "ℑ", 713: "¬∝⊄", 753: "♠♥♦", 768: "∪⊕", 790: "©®", 795: "ℜ", 823: "∅",
    987: "←→",
}  # fmt: skip
_WIDTHS = {glyph: width for width, glyphs in _BY_WIDTH.items() for glyph in glyphs}


@lru_cache(maxsize=256)
def symbol_font(name: str) -> str:
    """Which symbol font this is, such as "symbol" or "wingdings2", or "" for any other font."""
    found = _FONT.fullmatch(re.sub(r"[^a-z0-9+]", "", name.lower()))
    return "" if found is None else found["dingbats"] or "symbol"


def with_symbols(text: str, font: str) -> str:
    """Symbols that are not known end up in the private area, for the caller to count."""
    kind = symbol_font(font)
    if not kind and not PRIVATE.search(text):
        return text
    known = _FONTS.get(kind, {}) if kind else _IN_ANY_FONT

    def shown(character: str) -> str:
        code = ord(character)
        if kind and code <= 0xFF and not character.isspace():
            return known.get(code, chr(_FIRST_PRIVATE + code))
        return _ALWAYS.get(code) or known.get(code - _FIRST_PRIVATE, character)

    return "".join(map(shown, text))


def glyph_shown(character: str, font: str, width: float) -> str:
    """The same for one glyph of a PDF, whose character may be right already.

    A "×" in the Symbol font may mean itself, or the "⋅" that has its code. The glyph's width, as
    a share of its size, tells which.
    """
    if symbol_font(font) != "symbol" or PRIVATE.match(character):
        return with_symbols(character, font)
    if character in "-*~'\xa0":  # how programs commonly write − ∗ ∼ and ′
        return character
    return min(_meanings(character), key=lambda one: abs(_WIDTHS.get(one, 0) - 1000 * width))


def _meanings(character: str) -> list[str]:
    own = [character] if character in _SYMBOL.values() or character in "µ·" else []
    codes = (_STANDARD_CODES.get(character, 0), ord(character))
    others = [_SYMBOL[code] for code in codes if code in _SYMBOL]
    return list(dict.fromkeys(own + others)) or [character]
