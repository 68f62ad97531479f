"""Parse JSON Lines into validated records, naming the line of any fault."""

import json
import math
import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from sidu_core.errors import SiduError, describe_invalid

LineT = TypeVar("LineT", bound=BaseModel)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_lines(name: str, content: str, shape: type[LineT]) -> Iterator[tuple[int, LineT]]:
    # Not splitlines(): JSON strings may hold U+2028 and other characters that it splits on.
    separator = "\n" if "\n" in content else "\r"
    for number, line in enumerate(content.split(separator), start=1):
        line = line.strip().removeprefix("\ufeff")  # joined files carry a mark on inner lines
        if not line:
            continue
        try:
            value = json.loads(line, parse_constant=_finite, parse_float=_finite)
            if not isinstance(value, dict):
                raise SiduError(f"{name} line {number}: expected one JSON object on each line")
            if _SURROGATE_ESCAPE.search(line):
                json.dumps(value, ensure_ascii=False).encode()
            parsed = shape.model_validate(value)
        except ValidationError as error:
            raise SiduError(f"{name} line {number}: {describe_invalid(error)}") from error
        except UnicodeEncodeError as error:
            raise SiduError(f"{name} line {number}: it holds half of a surrogate pair") from error
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise SiduError(
                f"{name} line {number}: not a complete JSON object on one line ({cause})"
            ) from error
        yield number, parsed


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a number that JSON allows")
    return value
