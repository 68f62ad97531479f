"""Write a formula on one line."""

import re
from collections.abc import Sequence

FORMULAS = "Formulas written on one line, which may have changed them"

_SHAPES = {
    "fraction": "{}/{}",
    "power": "{}^{}",
    "index": "{}_{}",
    "both": "{}_{}^{}",
    "root": "√{}",
}


def flattened(shape: str | None, parts: Sequence[str]) -> str:
    """Or one half would read 12."""
    if shape is None or _SHAPES[shape].count("{}") != len(parts):
        return "".join(parts)
    return _SHAPES[shape].format(
        *(x if re.fullmatch(r"[\w.]*|\(.*\)", x) else f"({x})" for x in parts)
    )
