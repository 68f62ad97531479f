"""Read a spreadsheet's cells as text."""

import io
from dataclasses import dataclass
from datetime import date, time

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sidu_core.readers.blocks import Tick
from sidu_core.readers.office import open_package


@dataclass(frozen=True)
class Worksheet:
    name: str
    is_hidden: bool
    rows: list[tuple[int, list[str]]]  # those that hold something, each with its number


def read_workbook(data: bytes, tick: Tick) -> list[Worksheet]:
    if data.startswith(b"PK"):
        open_package(data).close()
    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), []
    for index, about in enumerate(workbook.sheets_metadata):
        tick(index / len(workbook.sheets_metadata))
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_index(index)
        numbered = enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0])
        rows = [(n, list(map(_as_text, row))) for n, row in numbered if any(x != "" for x in row)]
        if rows:
            sheets.append(Worksheet(about.name, about.visible != SheetVisibleEnum.Visible, rows))
    return sheets


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel shows it, and 3 rather than 3.0
    return value.isoformat() if isinstance(value, date | time) else str(value)
