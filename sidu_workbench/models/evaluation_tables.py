"""Present datasets and evaluations as tables and sentences, for the page and the command."""

from sidu_core.models.card import Evaluation, Quality
from sidu_core.training.dataset import Dataset
from sidu_workbench.result_tables import UNDEFINED, Cell, Figure, Table

_WHY_UNDEFINED = (
    f"{UNDEFINED} is undefined: precision if the label was never predicted, recall if no test "
    "document has it. Macro averages leave those out."
)
_FEW_DOCUMENTS = 30
_MEASURES = ("precision", "recall", "F1")


def evaluation_tables(evaluation: Evaluation) -> tuple[Table, Table]:
    """In all, and by label."""
    averages = [f"{kind} {measure}" for kind in ("Micro", "Macro") for measure in _MEASURES]
    baselines = {"TF-IDF": evaluation.tfidf, "Majority": evaluation.majority}
    contenders = {"This model": evaluation.model} | {
        f"{name} baseline": scores for name, scores in baselines.items()
    }
    in_all: list[list[Cell]] = [
        [name, Figure(x.accuracy), Figure(x.subset_accuracy), *_figures(x.micro, x.macro)]
        for name, x in contenders.items()
    ]
    by_label: list[list[Cell]] = [
        [
            name,
            support,
            *_figures(evaluation.model.labels[name]),
            *(Figure(scores.labels[name].f1) for scores in baselines.values()),
        ]
        for name, support in evaluation.support.items()
    ]
    few = " So few give only a rough idea." if evaluation.documents < _FEW_DOCUMENTS else ""
    return (
        Table(
            "Beside two baselines",
            ["Classifier", "Accuracy", "Subset accuracy", *averages],
            in_all,
            [f"Test documents: {evaluation.documents:,}.{few}", *_why_undefined(in_all)],
        ),
        Table(
            "Each label",
            ["Label", "Documents", "Precision", "Recall", "F1", *(f"{x} F1" for x in baselines)],
            by_label,
            _why_undefined(by_label),
        ),
    )


def about_labels(count: int, multi_label: bool) -> str:
    if count == 1:
        return "1 label, which applies or not"
    return f"{count:,} labels, of which {'any number apply' if multi_label else 'one applies'}"


def about_dataset(dataset: Dataset) -> str:
    train, validation, test = dataset.sizes.values()
    return (
        f"{train:,} documents to train on, {validation:,} to validate and {test:,} to test; "
        f"{about_labels(len(dataset.labels), dataset.multi_label)}. Split: {dataset.split}."
    )


def _figures(*qualities: Quality) -> list[Figure]:
    return [Figure(value) for x in qualities for value in (x.precision, x.recall, x.f1)]


def _why_undefined(rows: list[list[Cell]]) -> list[str]:
    return [_WHY_UNDEFINED] if any(Figure(None) in row for row in rows) else []
