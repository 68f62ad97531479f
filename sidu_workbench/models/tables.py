"""Datasets and evaluations as text, for the page and the command line."""

from sidu_core.models.card import Evaluation, Quality
from sidu_core.training.dataset import Dataset
from sidu_workbench.tables import UNDEFINED, Figure

WHY_UNDEFINED = (
    f"{UNDEFINED} is undefined: precision if the label was never predicted, recall if no test "
    "document has it. Macro averages leave those out."
)
NOT_CALIBRATED = (
    "This model was made from descriptions, without training. Its probabilities are not "
    "calibrated: read them as a ranking."
)
_FEW_DOCUMENTS = 30
_MEASURES = ("precision", "recall", "F1")


def summary_table(evaluation: Evaluation) -> list[list[str]]:
    """The first row is the header."""
    averages = [f"{kind} {measure}" for kind in ("Micro", "Macro") for measure in _MEASURES]
    rows = [["", "Accuracy", "Subset accuracy", *averages]]
    for name, scores in (
        ("This model", evaluation.model),
        ("TF-IDF baseline", evaluation.tfidf),
        ("Majority baseline", evaluation.majority),
    ):
        accuracies = map(_figure, (scores.accuracy, scores.subset_accuracy))
        rows.append([name, *accuracies, *_figures(scores.micro), *_figures(scores.macro)])
    return rows


def label_table(evaluation: Evaluation) -> list[list[str]]:
    rows = [["Label", "Documents", "Precision", "Recall", "F1", "TF-IDF F1", "Majority F1"]]
    for name, support in evaluation.support.items():
        baselines = (_figure(s.labels[name].f1) for s in (evaluation.tfidf, evaluation.majority))
        rows.append([name, f"{support:,}", *_figures(evaluation.model.labels[name]), *baselines])
    return rows


def has_undefined(*tables: list[list[str]]) -> bool:
    return any(UNDEFINED in row[1:] for table in tables for row in table)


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


def about_sample(evaluation: Evaluation) -> str:
    caution = " So few give only a rough idea." if evaluation.documents < _FEW_DOCUMENTS else ""
    return f"Test documents: {evaluation.documents:,}.{caution}"


def _figures(quality: Quality) -> list[str]:
    return [_figure(value) for value in (quality.precision, quality.recall, quality.f1)]


def _figure(value: float | None) -> str:
    return Figure(value).number
