"""The table of import formats: how each is read, and how its files are recognised."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from annotations.exchange.formats import plain_text
from annotations.exchange.formats.common.archives import Members
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.corpora import asylex, contract_nli, cuad, eraser, zaidan
from annotations.exchange.formats.native.reader import is_native, read_native
from annotations.exchange.formats.tabular.reader import read_table
from annotations.exchange.formats.tools import doccano, label_studio, webanno
from annotations.exchange.records import DocumentRecord, Remarks
from sidu_core.errors import SiduError

_Records = Iterator[DocumentRecord]
_ReadText = Callable[[str, str, Options, Remarks], _Records]  # a file's name and decoded content
ReadCorpus = Callable[[Members, Remarks, str | None], _Records]  # with the named encoding

DOCUMENT = "document"  # a PDF, Word, HTML, Markdown or text file, and never a corpus
BRAT = "brat"  # pairs of files, which are matched while a folder is read


def _never(_subject: object) -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class ImportFormat:
    """A format of single files has `read_text`, and one of whole folders has `read_corpus`."""

    name: str
    read_text: _ReadText | None = None
    read_corpus: ReadCorpus | None = None
    fits_content: Callable[[str], object] = _never
    fits_json_record: Callable[[dict[str, Any]], object] = _never
    fits_file_name: Callable[[str], object] = _never
    is_tried_first: bool = False  # since its files can also fit another format

    @property
    def is_only_a_corpus(self) -> bool:
        return self.read_corpus is not None and self.read_text is None


def _without_options(read: Callable[[str, str, Remarks], _Records]) -> _ReadText:
    return lambda name, content, _options, remarks: read(name, content, remarks)


def _read_review(name: str, content: str, remarks: Remarks) -> _Records:
    with remarks.checking(name):
        yield zaidan.read_review(PurePosixPath(name).name, content, remarks)


_ALL = (
    ImportFormat(name=DOCUMENT),
    ImportFormat(
        name="jsonl",
        read_text=_without_options(read_native),
        fits_json_record=is_native,
        is_tried_first=True,
    ),
    ImportFormat(name="text", read_text=_without_options(plain_text.read_plain_text)),
    ImportFormat(name="table", read_text=read_table),
    ImportFormat(
        name="doccano", read_text=doccano.read_doccano, fits_json_record=doccano.is_doccano
    ),
    ImportFormat(
        name="label-studio",
        read_text=label_studio.read_label_studio,
        fits_json_record=label_studio.is_label_studio,
        is_tried_first=True,
    ),
    ImportFormat(
        name="webanno",
        read_text=_without_options(webanno.read_webanno),
        fits_content=webanno.is_webanno,
    ),
    ImportFormat(
        name="contract-nli",
        read_text=_without_options(contract_nli.read_contract_nli_file),
        read_corpus=contract_nli.read_contract_nli,
        fits_content=contract_nli.looks_like_contract_nli,
        fits_file_name=lambda name: name in contract_nli.SPLITS,
    ),
    ImportFormat(
        name="zaidan",
        read_text=_without_options(_read_review),
        read_corpus=zaidan.read_zaidan,
        fits_file_name=zaidan.REVIEW_NAME.fullmatch,
    ),
    ImportFormat(name=BRAT),
    ImportFormat(
        name="eraser",
        read_corpus=eraser.read_eraser,
        fits_file_name=lambda name: name in eraser.SPLIT_FILES,
        is_tried_first=True,
    ),
    ImportFormat(
        name="cuad",
        read_corpus=cuad.read_cuad,
        fits_file_name=lambda name: name == cuad.TABLE,
        is_tried_first=True,
    ),
    ImportFormat(
        name="asylex-outcome",
        read_corpus=asylex.read_outcomes,
        fits_file_name=lambda name: name in (asylex.GOLD, asylex.SILVER),
    ),
    ImportFormat(
        name="asylex-norp",
        read_corpus=asylex.read_norp,
        fits_file_name=lambda name: name == asylex.ENTITIES,
    ),
)
IMPORTS = {one.name: one for one in _ALL}
IN_ORDER_OF_TRYING = sorted(_ALL, key=lambda one: not one.is_tried_first)


def find_import(name: str) -> ImportFormat:
    if name not in IMPORTS:
        raise SiduError(f"there is no format {name}; choose {', '.join(IMPORTS)}")
    return IMPORTS[name]
