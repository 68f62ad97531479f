"""Read the text of a plain file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from charset_normalizer import from_bytes

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_FILE_BYTES
from sidu_core.text.freezing import freeze

Warn: TypeAlias = Callable[[str], None]

_OTHER_FORMATS = {b"%PDF-": "a PDF", b"PK\x03\x04": "a ZIP archive or an Office document"}
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file or line in front of any error about it."""
    try:
        yield
    except SiduError as error:
        raise SiduError(f"{source}: {error}") from error
    except OSError as error:
        raise SiduError(f"{source}: {error.strerror or error}") from error


def read_document(path: Path, warn: Warn) -> str:
    """The frozen text of a file."""
    with naming(path), path.open("rb") as stream:
        return freeze(read_text(stream, warn))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SiduError(f"the file is larger than the limit of {MAX_FILE_BYTES // 1000**2} MB")


def read_text(stream: IO[bytes], warn: Warn) -> str:
    data = stream.read(MAX_FILE_BYTES + 1)
    check_size(len(data))
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise SiduError(f"this is {kind}, not plain text; save its text as a .txt file")
    text = _decoded(data, warn)
    if (
        text is None
        or "\0" in text
        or len(_CONTROL.findall(text, 0, 10_000)) > len(text[:10_000]) / 20
    ):
        raise SiduError("this is a binary file, or text that is not UTF-8, UTF-16 or Windows-1252")
    return text


def _decoded(data: bytes, warn: Warn) -> str | None:
    # Valid UTF-8 is never guessed at: a detector can mistake symbol-rich text for Windows-1252.
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        first_fault = error.start
    match = from_bytes(data, cp_isolation=["utf_16", "utf_32", "cp1252"]).best()
    if match and match.bom:
        return str(match)
    as_utf_8 = data.decode("utf-8", "replace")
    faults = as_utf_8.count("\ufffd")
    if len(as_utf_8) - len(as_utf_8.encode("ascii", "ignore")) >= 2 * faults:
        line = data.count(b"\n", 0, first_fault) + 1
        raise SiduError(f"this is UTF-8 but for a damaged or foreign byte on line {line}")
    if match:
        warn("not UTF-8, so read as Windows-1252")
    return str(match) if match else None
