"""Translate symbol fonts' characters from Unicode's private area, and flatten formulas."""

import re
from collections.abc import Sequence

PRIVATE = re.compile("[\ue000-\uf8ff]")
FORMULAS = "Formulas written on one line, which may have changed them"

_FIRST = 0xF000
# Adobe's Symbol encoding, from 0x20 and from 0xA1.
_SYMBOL = dict(
    enumerate(
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
        "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0x20,
    )
) | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1))
_SYMBOL |= {0xC6: "∅", 0xCE: "∈", 0xD6: "√", 0xD7: "⋅", 0xDE: "⇒", 0xE5: "∑"}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings2": {0xA3: "☐", 0x52: "☑", 0x53: "☒", 0x54: "☒"},
    "wingdings": {0xA8: "☐", 0x6F: "☐", 0xFE: "☑", 0xFD: "☒", 0xFC: "✓", 0xA7: "▪", 0xD8: "➢"},
}
_SHAPES = {
    "fraction": "{}/{}",
    "power": "{}^{}",
    "index": "{}_{}",
    "both": "{}_{}^{}",
    "root": "√{}",
}


def with_symbols(text: str, font: str) -> str:
    """Those that are not known stay private, for the caller to count."""
    plain = re.sub(r"\W", "", font).lower()
    known = next((own for name, own in _FONTS.items() if name in plain), {0xB7: "•"})
    return PRIVATE.sub(lambda found: known.get(ord(found[0]) - _FIRST, found[0]), text)


def flattened(shape: str | None, parts: Sequence[str]) -> str:
    """Or one half would read 12."""
    if shape is None or _SHAPES[shape].count("{}") != len(parts):
        return "".join(parts)
    return _SHAPES[shape].format(
        *(x if re.fullmatch(r"[\w.]*|\(.*\)", x) else f"({x})" for x in parts)
    )
