"""The ways in which sections are numbered, and which number may follow which."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """What a word such as "Chapter" calls a section. An earlier kind holds the later ones."""

    ANNEX = 0
    PART = 1
    CHAPTER = 2
    DIVISION = 3
    SUBDIVISION = 4
    ARTICLE = 5
    SECTION = 6
    UNNAMED = 7


class Digits(IntEnum):
    ARABIC = 0
    CAPITALS = 1
    CAPITAL_ROMAN = 2
    LETTERS = 3
    ROMAN = 4
    DOUBLED_LETTERS = 5


class Style(NamedTuple):
    """What the numbers of one run have in common."""

    kind: Kind
    digits: Digits
    punctuation: str  # "", ".", ")", "()" or "[]"; for an annex, its word


class Number(NamedTuple):
    parts: tuple[int, ...]  # 5.3.2 has three
    inserted: int = 0  # 1 for the `a` of § 3a


class Reading(NamedTuple):
    """One way to read a marker: `(i)` is the ninth letter, or the Roman one."""

    style: Style
    number: Number


_ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_TENS = ("", "x", "xx", "xxx", "xl", "l")
_ROMAN = {
    tens + ones: 10 * t + o
    for t, tens in enumerate(_ROMAN_TENS)
    for o, ones in enumerate(_ROMAN_ONES)
}
_ENGLISH = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_GERMAN = "erst zweit dritt viert fünft sechst siebt acht neunt zehnt elft zwölft"
ENGLISH_NUMBERS = {word: number for number, word in enumerate(_ENGLISH.split(), 1)}
GERMAN_ORDINALS = {stem: number for number, stem in enumerate(_GERMAN.split(), 1)} | {"siebent": 7}
_ALPHABET = 26


def values_of(written: str) -> list[tuple[Digits, Number]]:
    """Every value that a number may have, written without its word and its brackets."""
    lower = written.lower()
    if spelled := ENGLISH_NUMBERS.get(lower) or GERMAN_ORDINALS.get(lower.rstrip("ers")):
        return [(Digits.ARABIC, Number((spelled,)))]
    if any(character.isdigit() for character in written):
        return [_with_digits(lower)]
    values = []
    if len(written) == 1:
        digits = Digits.CAPITALS if written.isupper() else Digits.LETTERS
        values.append((digits, Number((_place_in_alphabet(lower),))))
    elif written == 2 * lower[0]:  # aa follows z in English, and starts a list in German
        values.append((Digits.LETTERS, Number((_ALPHABET + _place_in_alphabet(lower[0]),))))
        values.append((Digits.DOUBLED_LETTERS, Number((_place_in_alphabet(lower[0]),))))
    if lower in _ROMAN:
        digits = Digits.CAPITAL_ROMAN if written.isupper() else Digits.ROMAN
        values.append((digits, Number((_ROMAN[lower],))))
    return values


def _with_digits(written: str) -> tuple[Digits, Number]:
    inserted = _place_in_alphabet(written[-1]) if written[-1].isalpha() else 0
    pieces = written[: -1 if inserted else None].replace("-", ".").split(".")
    parts = [int(piece) if piece.isdigit() else _place_in_alphabet(piece[0]) for piece in pieces]
    if len(parts) > 1 and parts[-1] == 0:  # 2.0 is 2
        parts.pop()
    return Digits.ARABIC if written[0].isdigit() else Digits.CAPITALS, Number((*parts,), inserted)


def _place_in_alphabet(letter: str) -> int:
    return ord(letter) - ord("a") + 1


def missing_between(earlier: Number, later: Number) -> int | None:
    """How many numbers are left out, or None if `later` does not come after `earlier`.

    5.3.2 is followed by 5.3.2.1, 5.3.3, 5.4 or 6, and by 6.1 if 6 has no heading.
    """
    if later <= earlier:
        return None
    if later.parts == earlier.parts:
        return later.inserted - earlier.inserted - 1
    before = (*earlier.parts, 0)
    depth = parting_depth(earlier, later)
    below = sum(max(0, part - 1) for part in later.parts[depth + 1 :])
    return max(0, later.parts[depth] - before[depth] - 1) + below + later.inserted


def parting_depth(earlier: Number, later: Number) -> int:
    """How many leading parts two numbers share."""
    pairs = list(zip(earlier.parts, later.parts, strict=False))
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(pairs))


def missing_before(number: Number) -> int:
    """How many numbers are left out if a run starts with this one."""
    return sum(max(0, part - 1) for part in number.parts) + number.inserted
