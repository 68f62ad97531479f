"""Read the files of a folder, tar or ZIP archive as a stream. Nothing is extracted to disk."""

import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from sidu_core.errors import SiduError, first_line
from sidu_core.limits import MAX_ARCHIVE_BYTES, MAX_ARCHIVE_MEMBERS

_Files: TypeAlias = Iterator[tuple[PurePosixPath, IO[bytes]]]
Members: TypeAlias = Callable[[], _Files]  # each call goes through the files anew

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError)
# zipfile raises the last two for a password and for an unknown compression.
ARCHIVE_ERRORS = (*_DAMAGE, EOFError, RuntimeError, NotImplementedError)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # the second is empty
_LITTER = ("thumbs.db", "desktop.ini")


def is_archive(head: bytes) -> bool:
    compressed = head.startswith((*_ZIP, b"\x1f\x8b", b"\xfd7zXZ")) or head[4:10] == b"1AY&SY"
    return compressed or head[257:262] == b"ustar"


def folder_members(folder: Path) -> Members:
    def files() -> _Files:
        for path in sorted(folder.rglob("*")):
            inner = PurePosixPath(folder.resolve().name, path.relative_to(folder).as_posix())
            if path.is_file() and not _is_litter(inner):
                with path.open("rb") as stream:
                    yield inner, stream

    return files


def path_members(paths: Sequence[Path]) -> Members:
    """Named from the folder that they share."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links stay)
    shared = os.path.commonpath([path.parent for path in whole]) if whole else ""

    def files() -> _Files:
        for path in whole:
            with path.open("rb") as stream:
                yield PurePosixPath(path.relative_to(shared).as_posix()), stream

    return files


def loose_members(files: Sequence[tuple[str, IO[bytes]]]) -> Members:
    def rewound() -> _Files:
        for name, stream in files:
            stream.seek(0)
            yield PurePosixPath(name), stream

    return rewound


def archive_members(stream: IO[bytes]) -> Members:
    def files() -> _Files:
        stream.seek(0)
        is_zip = stream.read(4) in _ZIP
        stream.seek(0)
        for path, member in _zip_members(stream) if is_zip else _tar_members(stream):
            if not _is_litter(path):
                yield path, member

    return files


def damaged(error: Exception) -> SiduError:
    return SiduError(f"the archive is damaged, cut off or locked ({first_line(error)})")


def _zip_members(stream: IO[bytes]) -> _Files:
    with zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        _check_limits(len(entries), sum(entry.file_size for entry in entries))
        for entry in entries:
            if not entry.is_dir():
                with archive.open(entry) as member:
                    yield _inner_path(entry.filename), member


def _tar_members(stream: IO[bytes]) -> _Files:
    size = 0
    with tarfile.open(fileobj=stream, mode="r:*") as archive:
        for count, entry in enumerate(archive, start=1):
            size += entry.size
            _check_limits(count, size)
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield _inner_path(entry.name), member
            elif entry.issym() or entry.islnk():
                raise SiduError(f"the archive holds a link in place of a file: {entry.name!r}")
        # tarfile takes a missing header for the end; the decompressor notices a cut.
        archive.fileobj.read(1 << 20)


def _is_litter(path: PurePosixPath) -> bool:
    is_in_litter = any(part in ("__MACOSX", ".git", ".svn") for part in path.parts)
    return is_in_litter or path.name.startswith((".", "~$")) or path.name.lower() in _LITTER


def _check_limits(members: int, size: int) -> None:
    if members > MAX_ARCHIVE_MEMBERS:
        raise SiduError(f"the archive has more than the limit of {MAX_ARCHIVE_MEMBERS:,} members")
    if size > MAX_ARCHIVE_BYTES:
        raise SiduError(f"the archive expands past the limit of {MAX_ARCHIVE_BYTES // 1000**3} GB")


def _inner_path(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
        raise SiduError(f"the archive names a path outside itself: {name!r}")
    return path
