"""Detect one file's format and hand it to its reader."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from annotations.exchange.formats.common.json_lines import is_json, json_objects
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.plain_text import document_record
from annotations.exchange.formats.tabular.reader import read_workbook
from annotations.exchange.formats.tools import label_studio
from annotations.exchange.importing.import_formats import (
    DOCUMENT,
    IMPORTS,
    IN_ORDER_OF_TRYING,
    ImportFormat,
)
from annotations.exchange.records import DocumentRecord, Remarks
from annotations.projects.originals import original_hash
from sidu_core.errors import SiduError
from sidu_core.readers.any_document import read_document
from sidu_core.readers.blocks import Document, Tick
from sidu_core.readers.file_kinds import Kind, kind_of
from sidu_core.text.files import decode

_Records = Iterator[DocumentRecord]
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_file(name: str, data: bytes, options: Options, remarks: Remarks, tick: Tick) -> _Records:
    """Read one file's documents. `name` may be a path within a folder or an archive."""
    records: _Records = iter(())
    with remarks.checking(name):
        kind, wanted = kind_of(name, data), options.format
        if kind == "workbook" and wanted in (None, "table"):
            records = read_workbook(name, data, options, remarks)
        elif wanted == DOCUMENT or (kind != "text" and not wanted):
            document = _document(name, data, kind, options, tick)
            remarks.about_document(name, document.remarks)
            original = (document.unlocked or data) if kind == "pdf" else None
            records = iter([replace(document_record(name, document), original=original)])
        else:
            content = decode(data, remarks.about_file(name), options.encoding)
            chosen = IMPORTS[wanted] if wanted else _detect(name, content, options)
            assert chosen.read_text, "the other formats are read with their whole folder"
            records = chosen.read_text(name, content, options, remarks)
    try:
        yield from records
    except SiduError as error:  # about the whole file, and already named
        remarks.refuse(error)


def _document(name: str, data: bytes, kind: Kind, options: Options, tick: Tick) -> Document:
    known = options.pdfs_read if kind == "pdf" and options.pdfs_read is not None else {}
    if (key := original_hash(data)) not in known:
        ask = partial(options.ask_password, name)
        known[key] = read_document(data, kind, options.passwords, tick, ask, options.encoding)
    return known[key]


def _detect(name: str, content: str, options: Options) -> ImportFormat:
    """A text file's format, by its content, the columns that the user chose, and its name."""
    path, formats = PurePosixPath(name), [one for one in IN_ORDER_OF_TRYING if one.read_text]
    if fitting := next((one for one in formats if one.fits_content(content)), None):
        return fitting
    has_columns = bool(options.table.roles) or name in options.tables
    if is_json(name, content):
        if has_columns and not label_studio.holds_tasks(name, content):
            return IMPORTS["table"]
        return _detect_json(name, content, formats)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return IMPORTS["table"]
    named = (one for one in formats if not has_columns and one.fits_file_name(path.name))
    return next(named, IMPORTS["text"])


def _detect_json(name: str, content: str, formats: list[ImportFormat]) -> ImportFormat:
    """The first record that fits a format decides. Without one, the records' fields do."""
    keys: set[str] = set()
    for _, value in json_objects(name, content, Remarks(skips_bad=True)):
        if fitting := next((one for one in formats if one.fits_json_record(value)), None):
            return fitting
        if {"annotation_id", "evidences"} <= value.keys():
            raise SiduError("this is one of ERASER's splits; import the folder that also has docs/")
        keys |= value.keys()
    is_table = bool(keys) and ("text" not in keys or ("label" in keys and "labels" not in keys))
    return IMPORTS["table" if is_table else "jsonl"]
