"""Read a folder, an archive or a handful of uploads: as a known corpus, or else file by file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from annotations.exchange.formats.common import archives
from annotations.exchange.formats.common.archives import Members
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.common.spool import Spool, spooled
from annotations.exchange.formats.corpora import contract_nli, eraser
from annotations.exchange.formats.tools import brat, webanno
from annotations.exchange.importing.import_formats import (
    BRAT,
    IMPORTS,
    IN_ORDER_OF_TRYING,
    ReadCorpus,
)
from annotations.exchange.importing.single_files import read_file
from annotations.exchange.records import SPLIT_NAMES, DocumentRecord, Remarks
from sidu_core.errors import SiduError
from sidu_core.readers.file_kinds import OFFICE_SUFFIXES
from sidu_core.text.files import check_size, read_bytes, read_text

_Records = Iterator[DocumentRecord]

_COMPRESSED = (".gz", ".bz2", ".xz")
_NOT_ARCHIVES = (*OFFICE_SUFFIXES, ".pdf")


@dataclass(frozen=True)
class Collection:
    members: Members
    options: Options
    name: str = ""  # of a folder or an archive; uploads have none
    is_archive: bool = False

    def records(self, remarks: Remarks) -> _Records:
        """A fault of the whole comes before its first record, where that is possible."""
        if not self.name:
            yield from self._by_file([path for path, _ in self.members()], remarks)
            return
        paths, read_corpus = list[PurePosixPath](), None
        with remarks.checking(self.name):
            try:
                paths, read_corpus = self._survey(remarks)
                if read_corpus:
                    yield from read_corpus(self.members, remarks, self.options.encoding)
            except archives.ARCHIVE_ERRORS as error:
                raise archives.damaged(error) from error
        if paths and not read_corpus:
            yield from self._by_file(paths, remarks)

    def _survey(self, remarks: Remarks) -> tuple[list[PurePosixPath], ReadCorpus | None]:
        """All the files, and the reader of the corpus that they form, if they form one."""
        paths, names = [], set()
        for path, stream in self.members():
            paths.append(path)
            # ERASER's texts are named like Zaidan's, and other corpora name their splits alike.
            if path.parent.name != "docs" and _opens_like_its_corpus(path, stream):
                names.add(path.name)
        if not paths:
            raise SiduError("there is no file in it")
        if self.options.format:
            return paths, IMPORTS[self.options.format].read_corpus
        corpora = (one for one in IN_ORDER_OF_TRYING if one.read_corpus)
        fitting = [one for one in corpora if any(map(one.fits_file_name, names))]
        for other in fitting[1:]:
            remarks.add(
                f"Read as {fitting[0].name}; other formats that fit, if asked for", other.name
            )
        return paths, fitting[0].read_corpus if fitting else None

    def _by_file(self, paths: list[PurePosixPath], remarks: Remarks) -> _Records:
        wanted = self.options.format
        standoffs = [path for path in paths if path.suffix == ".ann" and wanted in (None, BRAT)]
        beside = {*standoffs, *(x for x in paths if standoffs and x.name in brat.CONFIGURATION)}
        is_project = any(map(webanno.is_project_export, paths))

        # Among several files, doccano's names for them say more than one name for all.
        own = replace(self, options=replace(self.options, annotator=None)) if paths[1:] else self

        def key_of(path: PurePosixPath) -> str | None:
            return str(path) if path in beside else None

        to_spool: Members = self.members if beside else lambda: iter(())
        try:
            with spooled(to_spool, key_of, remarks, self.options.encoding) as files:
                pairs = _BratPairs(standoffs, files, self.options, remarks)
                for index, (path, stream) in enumerate(self.members()):
                    name = f"{self.name}/{path}" if self.is_archive else str(path)
                    tick = partial(self._report_progress, index, len(paths))
                    tick(0, path.name)
                    if is_project and not webanno.is_annotation_of_a_project(path):
                        remarks.add(
                            "Files of an INCEpTION project that are not annotations", path.name
                        )
                    elif pairs.has(path):
                        yield from _in_split(path, pairs.read(path, name, stream), remarks)
                    elif path not in beside:
                        yield from _in_split(
                            path, own._member(name, stream, remarks, tick), remarks
                        )
        except archives.ARCHIVE_ERRORS as error:
            remarks.refuse(
                SiduError(f"{self.name}: {archives.damaged(error)}; the rest is not read")
            )
            return
        for path in pairs.lonely:
            remarks.refuse(
                SiduError(f"{path}: its text {path.with_suffix('.txt').name} is missing")
            )

    def _report_progress(self, index: int, total: int, share: float, file: str) -> None:
        self.options.progress((index + share) / total, file)

    def _member(
        self, name: str, stream: IO[bytes], remarks: Remarks, tick: Callable[[float, str], None]
    ) -> _Records:
        records: _Records = iter(())
        with remarks.checking(name):
            wanted, file = self.options.format, PurePosixPath(name).name
            suffix = PurePosixPath(name).suffix.lower()
            head = stream.read(512)
            is_archive = archives.is_archive(head) and suffix not in _NOT_ARCHIVES
            if suffix in _COMPRESSED and ".tar" not in file.lower():
                raise SiduError("a single compressed file is not opened; unpack it first")
            if is_archive and self.is_archive:
                raise SiduError("an archive inside an archive is not opened; unpack it first")
            if is_archive or (wanted and IMPORTS[wanted].is_only_a_corpus):
                # An archive has limits of its own. CUAD's, with its PDFs, exceeds a file's.
                options = replace(self.options, progress=tick)
                inner = Collection(archives.archive_members(stream), options, name, is_archive=True)
                records = inner.records(remarks)
            elif suffix == ".zip":
                raise SiduError(
                    "it is named .zip but is no archive" if head else "the file is empty"
                )
            elif wanted == BRAT:
                raise SiduError("brat needs a .txt file with a .ann file of the same name")
            else:
                if not self.is_archive:
                    check_size(stream.seek(0, 2))
                    stream.seek(len(head))
                data = head + read_bytes(stream)
                check_size(len(data))
                records = read_file(name, data, self.options, remarks, lambda x: tick(x, file))
        yield from records


class _BratPairs:
    def __init__(
        self, standoffs: list[PurePosixPath], files: Spool, options: Options, remarks: Remarks
    ) -> None:
        self.lonely = dict.fromkeys(standoffs)  # whose text has not been met
        self._files = files
        self._encoding = options.encoding
        self._placer = options.placer("code-points", remarks)
        self._shown: dict[str, str] = {}
        for key in (key for key in files if PurePosixPath(key).name == "visual.conf"):
            self._shown |= brat.display_names(files[key])

    def has(self, path: PurePosixPath) -> bool:
        return path.suffix == ".txt" and path.with_suffix(".ann") in self.lonely

    def read(self, path: PurePosixPath, name: str, stream: IO[bytes]) -> _Records:
        del self.lonely[own := path.with_suffix(".ann")]
        remarks, records = self._placer.remarks, iter(list[DocumentRecord]())
        if str(own) not in self._files:  # it could not be read, and is listed as bad
            return
        with remarks.checking(name):
            text = read_text(stream, remarks.about_file(name), self._encoding)
            title = f"{name.removesuffix('.txt')}.ann"
            records = brat.read_pair(title, text, self._files[str(own)], self._shown, self._placer)
        yield from records


def _opens_like_its_corpus(path: PurePosixPath, stream: IO[bytes]) -> bool:
    if path.name in contract_nli.SPLITS:
        return contract_nli.opens_like_contract_nli(stream.read(200).decode("utf-8-sig", "ignore"))
    return path.name not in eraser.SPLIT_FILES or b'"evidences"' in stream.read(1 << 20)


def _in_split(path: PurePosixPath, records: _Records, remarks: Remarks) -> _Records:
    """A folder named like a split gives it to documents that have none."""
    inner = (SPLIT_NAMES.get(name.lower()) for name in reversed(path.parent.parts))
    split = next(filter(None, inner), None)
    for record in records:
        if split and not record.split:
            remarks.add("Documents whose split is their folder's name", record.name)
        yield replace(record, split=record.split or split) if split else record
