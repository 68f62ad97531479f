"""Put together letters and the accents that a PDF draws as glyphs of their own."""

import re
from collections.abc import Sequence

_COMBINING = {
    "`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306",
    "˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327",
    "˛": "\u0328",
}  # fmt: skip
LOOSE_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")


def with_accents_in_place(word: str, extents: Sequence[tuple[float, float]]) -> str:
    """Makes "Agência" of "Ageˆncia". An accent that stands beside the letters stays as it is."""
    written = list(word)
    for found in LOOSE_ACCENT.finditer(word):
        middle = sum(extents[found.start()]) / 2
        for place in (found.start() + 1, found.start() - 1):
            is_a_letter = 0 <= place < len(word) and (
                word[place].islower() or word[place].isupper()
            )
            if is_a_letter and extents[place][0] < middle < extents[place][1]:
                written[place] = written[place].replace("ı", "i") + _COMBINING[found[0]]
                written[found.start()] = ""
                break
    return "".join(written)
