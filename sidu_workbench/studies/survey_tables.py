"""The analysis of a project's annotations, as tables."""

from sidu_workbench.result_tables import Cell, Figure, Table
from sidu_workbench.studies.survey import Survey


def labels(survey: Survey) -> Table:
    rows: list[list[Cell]] = [
        [
            label.name,
            label.documents,
            label.without_evidence,
            label.spans,
            Figure(label.spans / label.pairs if label.pairs else None, 1),
            Figure(label.mean_length, 0),
            Figure(label.position_quartiles[2] if label.spans else None, 2),
        ]
        for label in survey.labels
    ]
    header = ["Label", "Documents", "Without evidence", "Spans", "Spans per document"]
    return Table(
        "Evidence by label",
        [*header, "Mean length", "Median position"],
        rows,
        [
            "Overlapping spans count as one. Spans per document are over those that have any. "
            "Length is in characters, and position is a span's middle as a share of its document."
        ],
    )


def readings(survey: Survey, model: str) -> Table:
    rows: list[list[Cell]] = [
        [name, Figure(own.text_missed, 2), Figure(own.evidence_missed, 2), own.pairs_lost]
        for name, own in survey.readings.items()
    ]
    return Table(
        "What each reading would miss",
        ["Reading", "Share of the text", "Share of the evidence", "Pairs that lose all of it"],
        rows,
        [
            f"In words, with the {survey.window:,} tokens that {model} reads at once. The default "
            "reading, windows and passages miss nothing."
        ],
    )
