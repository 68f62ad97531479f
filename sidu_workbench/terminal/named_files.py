"""Read and write the files that the command line names."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sidu_core.readers.any_document import read_document
from sidu_core.readers.blocks import Document
from sidu_core.readers.file_kinds import kind_of
from sidu_core.text.files import check_encoding, check_size, naming, read_bytes
from sidu_workbench.terminal.messages import progress_bar, progress_paused, warning_about


def read_file(path: Path, password: str | None, encoding: str | None = None) -> Document:
    check_encoding(encoding)
    with naming(path), path.open("rb") as stream:
        check_size(path.stat().st_size)
        data = read_bytes(stream)
        kind, passwords = kind_of(path.name, data), [password] if password else []
        with progress_bar(f"Reading {path.name}") as progress:
            document = read_document(
                data, kind, passwords, progress, lambda: ask_password(path), encoding
            )
    for remark in document.remarks:
        warning_about(path)(str(remark))
    return document


def ask_password(file: object) -> str | None:
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    with progress_paused():
        try:
            return getpass.getpass(f"Password for {file} (Enter to give up): ")
        except EOFError:
            return None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A failure leaves an earlier file as it was. A device or a pipe is written directly."""
    is_special = path.exists() and not path.is_file()
    draft = path if is_special else path.with_name(f".{path.name}.draft")
    with naming(path):
        stream = draft.open("wb")
    try:
        with stream:
            yield stream
        if not is_special:
            draft.replace(path)
    finally:
        if not is_special:
            draft.unlink(missing_ok=True)
