"""Write a list item's number in letters or Roman numerals."""

_ROMAN = dict(
    zip(
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_HIGHEST = 3999


def numeral(number: int, style: str) -> str:
    """`style` is how one is written: 1, 01, a, A, i or I. As in Word, z is followed by aa, bb."""
    if style == "01":
        return f"{number:02}"
    if style.lower() not in ("a", "i") or not 0 < number <= _HIGHEST:
        return str(number)
    if style.lower() == "a":
        written = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        written = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            written += letters * times
    return written.upper() if style.isupper() else written
