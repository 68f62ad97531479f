"""Read the text of a plain file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TypeAlias

import chardet

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_FILE_BYTES

Warn: TypeAlias = Callable[[str], None]

# Each rare encoding that chardet may choose makes it misread more short Western texts.
USUAL_ENCODINGS = (
    *("UTF-8", "UTF-16", "UTF-16-LE", "UTF-16-BE", "UTF-32"),
    *(f"Windows-{page}" for page in range(1250, 1258)),
    *("ISO-8859-2", "ISO-8859-7", "ISO-8859-15", "KOI8-R", "KOI8-U", "MacRoman"),
    *("CP932", "EUC-JP", "GB18030", "Big5", "CP949"),
)
_CANDIDATES = ("ascii", "utf-8-sig", "utf-32-le", "utf-32-be", *USUAL_ENCODINGS)
# Not UTF-7 or EBCDIC, for which plain ASCII can be taken.
_ERAS = (
    chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
)
_NAME_IT = "name its encoding with --encoding, or under Encoding in the app"
_PIECE = 1 << 20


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


def check_encoding(name: str | None) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        "".encode("utf-8" if name is None else name)
    except (LookupError, ValueError) as error:
        raise SiduError(
            f"there is no encoding {name!r}; use a name such as UTF-8, UTF-16 or Windows-1252"
        ) from error


def read_text(stream: IO[bytes], warn: Warn, encoding: str | None = None) -> str:
    return decode(read_bytes(stream), warn, encoding)


def decode(data: bytes, warn: Warn, encoding: str | None = None, *, is_html: bool = False) -> str:
    """A file's text, in the encoding that the user named or else in the one that chardet finds."""
    encoding = encoding or _detected(data, warn, is_html)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise SiduError(
            f"line {line} is not valid {encoding}; the file is damaged or has another encoding"
        ) from error
    except UnicodeError as error:
        raise SiduError(f"this is not valid {encoding}") from error
    if "\0" in text:
        raise SiduError(
            f"it has NUL characters: this is a binary file, or text that is not {encoding}"
        )
    return text


def _detected(data: bytes, warn: Warn, is_html: bool) -> str:
    found = chardet.detect(
        data,
        encoding_era=_ERAS,
        include_encodings=None if is_html else _CANDIDATES,  # a page may declare a rare one
        max_bytes=len(data) + 1,  # by default it stops early, and takes the rest for ASCII
        prefer_superset=True,  # as in a browser, "ISO-8859-1" has curly quotes
        no_match_encoding=None,
    )
    if not (encoding := found["encoding"]):
        raise SiduError(f"this is a binary file, not plain text; if it is text, {_NAME_IT}")
    is_declared = is_html and found["mime_type"] != "text/plain"
    if not (is_declared or data.isascii() or encoding.lower().startswith("utf")):
        warn(f"Read as {encoding}, which is a guess; if letters look wrong, {_NAME_IT}")
    return encoding
