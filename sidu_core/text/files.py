"""Read the text of a plain file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeAlias

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_FILE_BYTES

Warn: TypeAlias = Callable[[str], None]

_OTHER_FORMATS = {b"%PDF-": "a PDF", b"PK\x03\x04": "a ZIP archive or an Office document"}
# In Windows-1252, ß before a quotation mark happens to be one of the characters left out here.
_LIKE_UTF_8 = re.compile("[^\x00-\x7f\u0700-\u07ff\ufffd]")
_PIECE = 1 << 20
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file or line in front of any error about it."""
    try:
        yield
    except SiduError as error:
        raise type(error)(f"{source}: {error}") from error
    except OSError as error:
        raise SiduError(f"{source}: {error.strerror or error}") from error


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SiduError(f"the file is larger than the limit of {MAX_FILE_BYTES // 1000**2} MB")


def read_bytes(stream: IO[bytes]) -> bytes:
    # In pieces, since asking for the limit at once would set that much memory aside for each file.
    pieces: list[bytes] = []
    while piece := stream.read(_PIECE):
        pieces.append(piece)
        check_size(_PIECE * (len(pieces) - 1) + len(piece))
    return b"".join(pieces)


def read_text(stream: IO[bytes], warn: Warn) -> str:
    return decode(read_bytes(stream), warn)


def decode(data: bytes, warn: Warn, *, is_html: bool = False) -> str:
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise SiduError(f"this is {kind}, not plain text")
    text = _decoded(data, warn, is_html)
    if (
        text is None
        or "\0" in text
        or len(_CONTROL.findall(text, 0, 10_000)) > len(text[:10_000]) / 20
    ):
        raise SiduError("this is a binary file, or text that is not UTF-8, UTF-16 or Windows-1252")
    return text


def _decoded(data: bytes, warn: Warn, is_html: bool) -> str | None:
    head = data[:1000]
    for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if 2 * high_bytes.count(0) > len(high_bytes) and b"\0\0\0" not in head:
            with suppress(UnicodeDecodeError):  # Latin script, with or without a byte-order mark
                return data.decode(encoding).removeprefix("\ufeff")
    # Valid UTF-8 is never guessed at: a detector can mistake symbol-rich text for Windows-1252.
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        first_fault = error.start
    declared = any_specified_encoding(data) if is_html else None
    if declared not in (None, "utf_8", "utf_16", "latin_1", "ascii"):
        with suppress(UnicodeDecodeError):
            return data.decode(declared)
    match = from_bytes(data, cp_isolation=["utf_16", "utf_32", "cp1252"]).best()
    if match and match.bom:
        return str(match)
    as_utf_8 = data.decode("utf-8", "replace")
    faults = as_utf_8.count("\ufffd")
    if len(_LIKE_UTF_8.findall(as_utf_8)) >= faults:
        line = data.count(b"\n", 0, first_fault) + 1
        raise SiduError(f"this is UTF-8 but for a damaged or foreign byte on line {line}")
    # The detector rejects short texts that are rich in signs.
    if match or (len(data) < 1000 and 2 * faults < len(data)):
        with suppress(UnicodeDecodeError):
            text = data.decode("cp1252")
            warn("Read as Windows-1252, since it is not UTF-8")
            return text
    return None
