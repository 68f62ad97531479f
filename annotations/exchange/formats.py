"""Detect a source's format and hand it to its reader."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from annotations.exchange import archives, asylex, contract_nli, cuad, eraser, zaidan
from annotations.exchange.archives import Members
from annotations.exchange.native import read_native
from annotations.exchange.records import DocumentRecord, Remarks, Source
from annotations.names import document_name
from sidu_core.errors import SiduError
from sidu_core.text.files import check_size, naming, read_text
from sidu_core.text.freezing import freeze

_Records = Iterator[DocumentRecord]

# Corpora of many files, each with how a file gives it away. The first that fits is taken.
_CORPORA: dict[str, tuple[Callable[[Members, Remarks], _Records], Callable[[str], object]]] = {
    "eraser": (eraser.read_eraser, eraser.SPLIT_FILES.__contains__),
    "cuad": (cuad.read_cuad, cuad.TABLE.__eq__),
    "contract-nli": (contract_nli.read_contract_nli, contract_nli.SPLITS.__contains__),
    "zaidan": (zaidan.read_zaidan, zaidan.REVIEW_NAME.fullmatch),
    "asylex-outcome": (asylex.read_outcomes, (asylex.GOLD, asylex.SILVER).__contains__),
    "asylex-norp": (asylex.read_norp, asylex.ENTITIES.__eq__),
}
_FILES: dict[str, Callable[[str, str, Remarks], _Records]] = {
    "jsonl": read_native,
    "text": lambda name, content, remarks: text_source(name, content)(remarks),
    "contract-nli": contract_nli.read_contract_nli_file,
    "zaidan": zaidan.read_review,
}
FORMATS = tuple(_FILES | _CORPORA)
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods")
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')


def path_source(path: Path, wanted_format: str | None = None) -> Source:
    if wanted_format not in (None, *FORMATS):
        raise SiduError(f"there is no format {wanted_format}; choose {', '.join(FORMATS)}")

    def records(remarks: Remarks) -> _Records:
        if path.is_dir():
            with naming(path):
                yield from _read_corpus(archives.folder_members(path), wanted_format, remarks)
            return
        with naming(path):
            stream = path.open("rb")
        with stream:
            yield from stream_source(path.name, stream, wanted_format)(remarks)

    return records


def stream_source(name: str, stream: IO[bytes], wanted_format: str | None = None) -> Source:
    suffix = Path(name).suffix.lower()

    def records(remarks: Remarks) -> _Records:
        with naming(name):
            size = stream.seek(0, 2)
            stream.seek(0)
            is_archive = archives.is_archive(stream.read(512)) and suffix not in _OFFICE_SUFFIXES
            stream.seek(0)
            if is_archive or wanted_format not in (None, *_FILES):
                # An archive has limits of its own. CUAD's, with its PDFs, exceeds a file's.
                yield from _read_corpus(archives.archive_members(stream), wanted_format, remarks)
                return
            check_size(size)
            if suffix in _TABLE_SUFFIXES and not wanted_format:
                raise SiduError(
                    "a table cannot be imported alone; import the folder or archive of the corpus "
                    "that it belongs to, or convert it to JSON Lines"
                )
            content = read_text(stream, remarks.about_file(name))
        yield from _FILES[wanted_format or _file_format(name, content)](name, content, remarks)

    return records


def text_source(name: str, content: str) -> Source:
    """Without a name, the document is called by its first words."""

    def records(_remarks: Remarks) -> _Records:
        with naming(name or "pasted text"):
            text = freeze(content)
        yield DocumentRecord(name, document_name(name, text), text)

    return records


def _file_format(name: str, content: str) -> str:
    if contract_nli.looks_like_contract_nli(content):
        return "contract-nli"
    if PurePosixPath(name).suffix.lower() in _JSON_SUFFIXES or _JSON_OBJECT.match(content):
        return "jsonl"
    return "zaidan" if zaidan.REVIEW_NAME.fullmatch(name) else "text"


def _read_corpus(members: Members, wanted_format: str | None, remarks: Remarks) -> _Records:
    if wanted_format not in (None, *_CORPORA):
        raise SiduError(f"this holds many files, and the format {wanted_format} is a single one")
    try:
        yield from _CORPORA[wanted_format or _corpus_format(members, remarks)][0](members, remarks)
    except archives.ARCHIVE_ERRORS as error:
        raise archives.damaged(error) from error


def _corpus_format(members: Members, remarks: Remarks) -> str:
    # ERASER's texts are named like Zaidan's, and have no tags.
    names = {path.name for path, _ in members() if path.parent.name != "docs"}
    fitting = [kind for kind, (_, tells) in _CORPORA.items() if any(map(tells, names))]
    if not fitting:
        raise SiduError(
            "this is none of the corpora that can be imported: ERASER Movies, CUAD, ContractNLI, "
            "Zaidan's tagged reviews or AsyLex"
        )
    for other in fitting[1:]:
        remarks.add(f"Read as {fitting[0]}; other formats that fit, if asked for", other)
    return fitting[0]
