"""Read JSON objects, one on a line, in an array or pretty-printed, naming the line of any fault."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from annotations.exchange.records import Remarks
from sidu_core.errors import SiduError, describe_invalid
from sidu_core.limits import MAX_JSON_DEPTH

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"')

ShapeT = TypeVar("ShapeT", bound=BaseModel)
Objects: TypeAlias = Iterator[tuple[str, dict[str, Any]]]  # each with its origin

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SPANS_LINES = re.compile(r"\s*(?:\[|\{[^\r\n]*[\r\n]+[ \t]+[\"{}\]]|\{\s*[\r\n])")
_ONE_ON_A_LINE = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]")
# Valid inside a JSON string, but many readers would split the line there.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_TOO_DEEP = f"it is nested more deeply than the limit of {MAX_JSON_DEPTH} levels"


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a number that JSON allows")
    return value


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)


def json_objects(name: str, content: str, remarks: Remarks) -> Objects:
    if _SPANS_LINES.match(content) and not _ONE_ON_A_LINE.match(content):
        return _in_sequence(name, content, remarks)
    return _by_line(name, content, remarks)


def shaped(value: object, shape: type[ShapeT]) -> ShapeT:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise SiduError(describe_invalid(error)) from error


def is_too_deep(value: object) -> bool:
    """Whether it is nested so deeply that storing or showing it could exhaust the stack."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if not (holders := [one for one in level if isinstance(one, (dict, list))]):
            return False
        level = [x for one in holders for x in (one.values() if isinstance(one, dict) else one)]
    return True


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found.group()):04x}", line)


def _by_line(name: str, content: str, remarks: Remarks) -> Objects:
    # Not splitlines(): JSON strings may hold U+2028 and other characters that it splits on.
    for number, line in enumerate(content.split("\n" if "\n" in content else "\r"), start=1):
        # Joined files carry a byte-order mark on inner lines.
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        with remarks.checking(origin := f"{name} line {number}"):
            try:
                value = _DECODER.decode(line)
            except RecursionError as error:
                raise SiduError(_TOO_DEEP) from error
            except ValueError as error:
                cause = getattr(error, "msg", error)
                raise SiduError(f"not a complete JSON object on one line ({cause})") from error
            yield origin, _checked(value, line)


def _in_sequence(name: str, content: str, remarks: Remarks) -> Objects:
    is_array = content.lstrip().startswith("[")
    place = content.index("[") + 1 if is_array else 0
    line, counted, number = 1, 0, 0
    while (between := _BETWEEN.match(content, place)) and (place := between.end()) < len(content):
        line, counted, number = line + content.count("\n", counted, place), place, number + 1
        if is_array and content[place] == "]" and not content[place + 1 :].strip():
            return
        try:
            value, end = _DECODER.raw_decode(content, place)
        except (ValueError, RecursionError) as error:
            where, cause = getattr(error, "lineno", line), getattr(error, "msg", error)
            is_deep = isinstance(error, RecursionError)
            fault = _TOO_DEEP if is_deep else f"the JSON is damaged or cut off ({cause})"
            remarks.refuse(
                SiduError(f"{name} line {where}: {fault}, and nothing after it can be read")
            )
            return
        with remarks.checking(
            origin := f"{name} line {line}" + (f", record {number}" if is_array else "")
        ):
            yield origin, _checked(value, content[place:end])
        place = end
    if is_array:
        remarks.refuse(SiduError(f"{name} line {line}: the JSON is cut off before its last ]"))


def _checked(value: object, written: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SiduError("expected one JSON object for each record")
    if is_too_deep(value):
        raise SiduError(_TOO_DEEP)
    if _SURROGATE_ESCAPE.search(written):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise SiduError("it holds half of a surrogate pair") from error
    return value


def is_json(name: str, content: str) -> bool:
    """Whether a file holds JSON records, by its name or by how it opens."""
    return PurePosixPath(name).suffix.lower() in _SUFFIXES or bool(_OPENING.match(content))
