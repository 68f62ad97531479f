"""Detect a source's format and hand it to its reader."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from annotations.exchange import archives
from annotations.exchange.eraser import read_eraser
from annotations.exchange.native import read_native
from annotations.exchange.records import DocumentRecord, Remarks, Source
from annotations.names import document_name
from sidu_core.errors import SiduError
from sidu_core.text.files import check_size, naming, read_text
from sidu_core.text.freezing import freeze

FORMATS = ("jsonl", "eraser", "text")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods")
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')


def path_source(path: Path, wanted_format: str | None = None) -> Source:
    if wanted_format not in (None, *FORMATS):
        raise SiduError(f"there is no format {wanted_format}; choose {', '.join(FORMATS)}")

    def records(remarks: Remarks) -> Iterator[DocumentRecord]:
        if path.is_dir():
            with naming(path):
                if wanted_format not in (None, "eraser"):
                    raise SiduError(f"this is a folder, and the format {wanted_format} is a file")
                yield from read_eraser(archives.folder_members(path), remarks)
            return
        with naming(path):
            stream = path.open("rb")
        with stream:
            yield from stream_source(path.name, stream, wanted_format)(remarks)

    return records


def stream_source(name: str, stream: IO[bytes], wanted_format: str | None = None) -> Source:
    suffix = Path(name).suffix.lower()

    def records(remarks: Remarks) -> Iterator[DocumentRecord]:
        with naming(name):
            check_size(stream.seek(0, 2))
            stream.seek(0)
            is_archive = archives.is_archive(stream.read(512)) and suffix not in _OFFICE_SUFFIXES
            stream.seek(0)
            if wanted_format == "eraser" or (is_archive and not wanted_format):
                yield from read_eraser(archives.archive_members(stream), remarks)
                return
            if suffix in _TABLE_SUFFIXES and not wanted_format:
                raise SiduError("tables cannot be imported; convert it to JSON Lines")
            content = read_text(stream, remarks.about_file(name))
        looks_like_json = suffix in _JSON_SUFFIXES or _JSON_OBJECT.match(content)
        if wanted_format == "jsonl" or (looks_like_json and not wanted_format):
            yield from read_native(name, content, remarks)
        else:
            yield from text_source(name, content)(remarks)

    return records


def text_source(name: str, content: str) -> Source:
    """Without a name, the document is called by its first words."""

    def records(_remarks: Remarks) -> Iterator[DocumentRecord]:
        with naming(name or "pasted text"):
            text = freeze(content)
        yield DocumentRecord(name, document_name(name, text), text)

    return records
