"""Detect one file's format and hand it to its reader."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from annotations.exchange.formats.common.json_lines import json_objects
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.corpora import contract_nli, zaidan
from annotations.exchange.formats.native.reader import read_native
from annotations.exchange.formats.tabular.reader import read_csv, read_json_table, read_workbook
from annotations.exchange.formats.tools import doccano, label_studio, webanno
from annotations.exchange.records import DocumentRecord, Remarks
from annotations.projects.names import document_name
from annotations.projects.originals import original_hash
from sidu_core.errors import SiduError
from sidu_core.readers.any_document import read_document
from sidu_core.readers.blocks import Document, Tick
from sidu_core.readers.kinds import Kind, kind_of
from sidu_core.text.files import decode
from sidu_core.text.freezing import freeze

_Records = Iterator[DocumentRecord]
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_NATIVE_FIELDS = {"spans", "layers", "scheme"}


def _read_text(name: str, content: str, _options: Options, remarks: Remarks) -> _Records:
    with remarks.checking(name):
        yield _record(name, Document(freeze(content)))


def _read_table(name: str, content: str, options: Options, remarks: Remarks) -> _Records:
    return (read_json_table if _is_json(name, content) else read_csv)(
        name, content, options, remarks
    )


def _read_review(name: str, content: str, _options: Options, remarks: Remarks) -> _Records:
    with remarks.checking(name):
        yield zaidan.read_review(PurePosixPath(name).name, content, remarks)


TEXT_FORMATS: dict[str, Callable[[str, str, Options, Remarks], _Records]] = {
    "jsonl": lambda name, content, _, remarks: read_native(name, content, remarks),
    "text": _read_text,
    "table": _read_table,
    "doccano": doccano.read_doccano,
    "label-studio": label_studio.read_label_studio,
    "webanno": lambda name, content, _, remarks: webanno.read_webanno(name, content, remarks),
    "contract-nli": lambda name, content, _, x: contract_nli.read_contract_nli_file(
        name, content, x
    ),
    "zaidan": _read_review,
}
DOCUMENT = "document"  # whatever its kind, and never a corpus


def read_file(name: str, data: bytes, options: Options, remarks: Remarks, tick: Tick) -> _Records:
    """`name` may be a path within a folder or an archive."""
    records: _Records = iter(())
    with remarks.checking(name):
        kind, wanted = kind_of(name, data), options.format
        if kind == "workbook" and wanted in (None, "table"):
            records = read_workbook(name, data, options, remarks)
        elif wanted == DOCUMENT or (kind != "text" and not wanted):
            document = _document(name, data, kind, options, tick)
            remarks.about_document(name, document.remarks)
            original = (document.unlocked or data) if kind == "pdf" else None
            records = iter([replace(_record(name, document), original=original)])
        else:
            content = decode(data, remarks.about_file(name))
            records = TEXT_FORMATS[wanted or _format(name, content, options)](
                name, content, options, remarks
            )
    try:
        yield from records
    except SiduError as error:  # about the whole file, and already named
        remarks.refuse(error)


def _document(name: str, data: bytes, kind: Kind, options: Options, tick: Tick) -> Document:
    known = options.pdfs_read if kind == "pdf" and options.pdfs_read is not None else {}
    if (key := original_hash(data)) not in known:
        ask = partial(options.ask_password, name)
        known[key] = read_document(data, kind, options.passwords, tick, ask)
    return known[key]


def _record(name: str, document: Document) -> DocumentRecord:
    title = document_name(PurePosixPath(name).name, document.text)
    structure = document.noted_structure
    return DocumentRecord(name, title, document.text, structure=structure)


def _is_json(name: str, content: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _JSON_SUFFIXES or bool(_JSON.match(content))


def _format(name: str, content: str, options: Options) -> str:
    path = PurePosixPath(name)
    if webanno.is_webanno(content):
        return "webanno"
    if contract_nli.looks_like_contract_nli(content):
        return "contract-nli"
    if options.table.roles or name in options.tables:
        is_table = path.suffix.lower() in _TABLE_SUFFIXES or _is_json(name, content)
        return "table" if is_table else "text"
    if _is_json(name, content):
        return _json_format(name, content)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return "table"
    return "zaidan" if zaidan.REVIEW_NAME.fullmatch(path.name) else "text"


def _json_format(name: str, content: str) -> str:
    """By the first record that tells."""
    keys: set[str] = set()
    for _, value in json_objects(name, content, Remarks(skips_bad=True)):
        if "text" in value and _NATIVE_FIELDS & value.keys():
            return "jsonl"
        if label_studio.is_label_studio(value):
            return "label-studio"
        if doccano.is_doccano(value):
            return "doccano"
        if {"annotation_id", "evidences"} <= value.keys():
            raise SiduError("this is one of ERASER's splits; import the folder that also has docs/")
        keys |= value.keys()
    is_table = bool(keys) and ("text" not in keys or ("label" in keys and "labels" not in keys))
    return "table" if is_table else "jsonl"
