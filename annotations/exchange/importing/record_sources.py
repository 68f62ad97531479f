"""The sources of an import's records: a path, uploads or pasted text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from annotations.exchange.formats.common import archives
from annotations.exchange.formats.common.options import Options
from annotations.exchange.importing.import_formats import BRAT, find_import
from annotations.exchange.importing.many_files import Collection
from annotations.exchange.importing.owners import naming_as, recredited
from annotations.exchange.records import UNNAMED_AUTHOR, DocumentRecord, Remarks, Source
from annotations.projects.names import clean_name, document_name
from sidu_core.text.files import naming
from sidu_core.text.freezing import freeze

_Records = Iterator[DocumentRecord]
_DETECTED = Options()


def path_source(*paths: Path, options: Options = _DETECTED) -> Source:
    if options.format is not None:
        find_import(options.format)  # so that a wrong name is refused before anything is read

    def records(remarks: Remarks) -> _Records:
        files = dict.fromkeys(path for path in paths if not path.is_dir())
        for path in list(files):
            if options.format == BRAT or (path.suffix == ".ann" and not options.format):
                pair = (path.with_suffix(suffix) for suffix in (".txt", ".ann"))
                files |= dict.fromkeys(filter(Path.exists, pair))
        readable = []
        for path in files:
            with remarks.checking(path), path.open("rb"):
                readable.append(path)
        yield from Collection(archives.path_members(readable), options).records(remarks)
        for folder in filter(Path.is_dir, paths):
            yield from Collection(archives.folder_members(folder), options, str(folder)).records(
                remarks
            )

    return lambda remarks: _credited(records(remarks), options)


def files_source(files: Sequence[tuple[str, IO[bytes]]], options: Options = _DETECTED) -> Source:
    uploads = Collection(archives.loose_members(files), options)
    return lambda remarks: _credited(uploads.records(remarks), options)


def text_source(name: str, content: str) -> Source:
    """Without a name, the document is called by its first words."""

    def records(_remarks: Remarks) -> _Records:
        with naming(name or "pasted text"):
            text = freeze(content)
        yield DocumentRecord(name, document_name(name, text), text)

    return records


def _credited(records: _Records, options: Options) -> _Records:
    if not (options.annotator or options.model_labelled):
        return records
    named = clean_name(options.annotator or UNNAMED_AUTHOR.name, "annotator")
    credit = naming_as(named, is_model=options.model_labelled)
    return (recredited(record, credit) for record in records)
