"""Export a project, and say what the format could not hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from annotations.exchange import eraser, native_writer, spreadsheets
from annotations.exchange.records import Remarks
from annotations.exchange.stored import StoredDocument, stored_documents
from annotations.exchange.tools import brat, doccano, label_studio
from annotations.projects.projects import ProjectInfo, get_project
from annotations.spans.layers import SUBMITTED
from annotations.store import Store
from sidu_core.errors import SiduError

# What some format lacks: how to name it, and how much of it a document has.
_PARTS: dict[str, tuple[str, Callable[[StoredDocument], int]]] = {
    "labels": ("document labels", lambda one: sum(map(len, one.labels.values()))),
    "splits": ("splits", lambda one: one.split is not None),
    "notes": ("notes on spans", lambda one: sum(bool(span.note) for span in one.spans)),
    "times": ("when spans were saved", lambda one: len(one.spans)),
    "seen": (
        "whether a span's author had seen a heatmap",
        lambda one: sum(span.saw_heatmap is not None for span in one.spans),
    ),
    "structure": (
        "documents' pages and headings, and notes on their reading",
        lambda one: bool(one.structure),
    ),
    "extra": ("documents' further fields", lambda one: bool(one.extra)),
    "provenance": (
        "where the gold's spans come from",
        lambda one: sum(bool(span.provenance) for span in one.spans),
    ),
    "work": (
        "that a layer is unfinished or skipped",
        lambda one: sum(state != SUBMITTED for state, _ in one.work.values()),
    ),
    "verdicts": ("verdicts on a model's labels and passages", lambda one: len(one.verdicts)),
    "originals": ("the PDFs themselves, which the workspace keeps", lambda one: one.has_original),
}
_OF_A_TEAM = ("provenance", "work", "verdicts")
_BEYOND_TOOLS = ("scheme", "times", "seen", "structure", "extra", "originals", *_OF_A_TEAM)


@dataclass(frozen=True)
class ExportFormat:
    title: str
    about: str
    suffix: str
    write: Callable[[ProjectInfo, Iterable[StoredDocument], IO[bytes], Remarks], None]
    lacks: tuple[str, ...]

    @property
    def is_text(self) -> bool:
        return self.suffix not in (".zip", ".xlsx")


EXPORTS = {
    "jsonl": ExportFormat(
        "JSON Lines",
        "All documents with everyone's labels and spans. It imports again as it was.",
        ".jsonl",
        native_writer.write_native,
        ("originals",),
    ),
    "xlsx": ExportFormat(
        "Spans for Excel",
        "A row for each span, with its quote, page and section. The texts are not in it.",
        ".xlsx",
        spreadsheets.write_spans_xlsx,
        ("labels", "extra", *_OF_A_TEAM),
    ),
    "csv": ExportFormat(
        "Spans as CSV",
        "A row for each span, with its quote, page and section. The texts are not in it.",
        ".csv",
        spreadsheets.write_spans_csv,
        ("labels", "extra", *_OF_A_TEAM),
    ),
    "doccano": ExportFormat(
        "doccano",
        "A JSON Lines file for each annotator.",
        ".zip",
        doccano.write_doccano,
        ("notes", *_BEYOND_TOOLS),
    ),
    "label-studio": ExportFormat(
        "Label Studio",
        "Tasks with an annotation for each annotator. Model-labelled work becomes predictions.",
        ".json",
        label_studio.write_label_studio,
        _BEYOND_TOOLS,
    ),
    "brat": ExportFormat(
        "brat",
        "A folder of .txt and .ann files for each annotator, with brat's configuration.",
        ".zip",
        brat.write_brat,
        ("labels", "splits", *_BEYOND_TOOLS),
    ),
    "eraser": ExportFormat(
        "ERASER",
        "The texts, and a file for each split with a record for each annotator and label.",
        ".zip",
        eraser.write_eraser,
        ("notes", *_BEYOND_TOOLS),
    ),
}


def find_export(name: str) -> ExportFormat:
    if name not in EXPORTS:
        raise SiduError(f"there is no export format {name}; choose {', '.join(EXPORTS)}")
    return EXPORTS[name]


def export_project(
    store: Store,
    project: ProjectInfo,
    chosen: ExportFormat,
    out: IO[bytes],
    *,
    only_gold: bool = False,
) -> list[str]:
    """Returns what was left out or changed."""
    project, remarks = get_project(store, project.id), Remarks()  # a page's may be from long ago
    if only_gold and next(stored_documents(store, project, only_gold=True), None) is None:
        raise SiduError(f"no document of {project.name} has finished gold yet")

    def documents() -> Iterator[StoredDocument]:
        for document in stored_documents(store, project, only_gold=only_gold):
            for what, amount in (_PARTS[part] for part in chosen.lacks if part in _PARTS):
                for _ in range(amount(document)):
                    remarks.add(f"Not held: {what}", document.name)
            yield document

    chosen.write(project, documents(), out, remarks)
    if "scheme" in chosen.lacks:
        for label in (label for label in project.labels if label.group or label.description):
            remarks.add("Not held: labels' groups and descriptions", label.name)
        if project.guidelines:
            remarks.add("Not held: the guidelines", project.name)
        if project.evidence:
            remarks.add("Not held: what kind the evidence is", project.evidence)
    return remarks.lines()
