"""Tables, and writing them as text, CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from annotations.exchange.formats.tabular.writer import csv_lines

UNDEFINED = "–"


@dataclass(frozen=True)
class Figure:
    value: float | None
    digits: int = 3
    interval: tuple[float, float] | None = None

    @property
    def number(self) -> str:
        return UNDEFINED if self.value is None else self._rounded(self.value)

    @property
    def bounds(self) -> str:
        return " to ".join(map(self._rounded, self.interval or ()))

    def __str__(self) -> str:
        return f"{self.number} ({self.bounds})" if self.interval else self.number

    def _rounded(self, value: float) -> str:
        return f"{value:z,.{self.digits}f}"


class PValue(Figure):
    """It comes from random draws, which cannot tell smaller ones apart."""

    def _rounded(self, value: float) -> str:
        return "≤ 0.001" if value <= 0.001 else super()._rounded(value)


Cell: TypeAlias = str | int | Figure


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # on its data, which must travel with it

    def is_numeric(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


def shown(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def as_text(table: Table) -> str:
    lines = [table.header, *([" ".join(shown(cell).split()) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = (
        "  ".join(
            cell.rjust(width) if table.is_numeric(column) else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )
    return "\n".join([table.title, *aligned, *table.notes, *table.caveats]) + "\n"


def as_csv(table: Table) -> str:
    """An interval's ends get columns of their own, and the notes one."""
    has_interval = [
        any(isinstance(cell := row[column], Figure) and cell.interval for row in table.rows)
        for column in range(len(table.header))
    ]
    header = [
        name
        for title, is_wide in zip(table.header, has_interval, strict=True)
        for name in [title, *([f"{title} low", f"{title} high"] if is_wide else [])]
    ]
    rows = (
        [part for pair in zip(row, has_interval, strict=True) for part in _csv_parts(*pair)]
        for row in table.rows
    )
    notes = [text] if (text := " ".join([*table.notes, *table.caveats])) else []
    return csv_lines([header + ["Notes"] * len(notes), *([*row, *notes] for row in rows)])


def in_one_file(tables: Iterable[Table], writer: str) -> str:
    def title(table: Table) -> str:
        return csv_lines([[table.title]]) if writer == "csv" else ""

    return "\n".join(title(table) + WRITERS[writer](table) for table in tables)


def as_markdown(table: Table) -> str:
    def line(cells: Iterable[Cell]) -> str:
        return f"| {' | '.join(_markdown(shown(cell)) for cell in cells)} |"

    rule = "".join("|--:" if table.is_numeric(i) else "|---" for i in range(len(table.header)))
    grid = "\n".join([line(table.header), f"{rule}|", *map(line, table.rows)])
    notes = map(_markdown, (*table.notes, *table.caveats))
    return "\n\n".join([f"**{_markdown(table.title)}**", grid, *notes]) + "\n"


def as_latex(table: Table) -> str:
    """It needs the booktabs package."""

    def line(cells: Iterable[Cell]) -> str:
        return f"{' & '.join(_latex(shown(cell)) for cell in cells)} \\\\"

    columns = "".join("r" if table.is_numeric(i) else "l" for i in range(len(table.header)))
    title = table.title if table.title.endswith("?") else f"{table.title}."
    caption = _latex(" ".join([title, *table.notes, *table.caveats]))
    return "\n".join(
        [
            r"\begin{table}",
            rf"\centering\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


WRITERS: dict[str, Callable[[Table], str]] = {
    "text": as_text,
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line end, these would be read as its arguments
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
}


def _csv_parts(cell: Cell, has_interval: bool) -> list[object]:
    value, interval = (cell.value, cell.interval) if isinstance(cell, Figure) else (cell, None)
    parts = [value, *(interval or (None, None))][: 3 if has_interval else 1]
    return [round(part, 6) if isinstance(part, float) else part for part in parts]


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~&#]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


ChanceVerdict: TypeAlias = Literal[
    "better than chance",
    "worse than chance",
    "not distinguishable from chance",
    "too few documents to say",
]
