"""The options that a user can set for the files of an import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from annotations.exchange.formats.common.offsets import Placer, Unit
from annotations.exchange.formats.common.table_columns import TableChoice, TableSeen
from annotations.exchange.records import Remarks
from sidu_core.readers.blocks import Document
from sidu_core.text.files import check_encoding


@dataclass(frozen=True)
class Options:
    format: str | None = None
    annotator: str | None = None  # of whatever the files credit to nobody
    model_labelled: bool = False
    offsets: Unit | None = None
    encoding: str | None = None  # of text files; detected, if none is named
    passwords: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # of a workbook; all that are visible, if none is named
    table: TableChoice = field(default_factory=TableChoice)
    tables: Mapping[str, TableChoice] = field(default_factory=dict)  # by title, in place of that
    pdfs_read: dict[str, Document] | None = None  # by hash; a preview need not repeat their OCR
    ask_password: Callable[[str], str | None] = lambda _file: None
    see_table: Callable[[TableSeen], None] = lambda _table: None
    progress: Callable[[float, str], None] = lambda _share, _file: None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)

    def placer(self, unit: Unit, remarks: Remarks) -> Placer:
        return Placer(unit, remarks, self.offsets)
