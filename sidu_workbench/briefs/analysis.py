"""Run a model for a brief: predict, choose the labels to show, and find their passages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sidu_core.explanation import Explanation, Prediction
from sidu_core.findings import Finding, find_passages, labels_worth_showing
from sidu_core.models.progress import Report

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier


@dataclass(frozen=True)
class Analysis:
    """All that the model contributes to a brief."""

    prediction: Prediction
    findings: Sequence[Finding]
    explanations: Mapping[str, Explanation]  # passage evidence, by label


def analyse(
    classifier: Classifier,
    text: str,
    *,
    predict: Callable[[Report], Prediction],
    explain: Callable[[Prediction, str, Report], Explanation],
    report: Report,
    further_labels: Sequence[str] = (),
) -> Analysis:
    """The caller predicts and explains, since a job stores those results and a command does not."""
    from sidu_core.models.classifier import open_scorer

    # A passage classifier has its evidence once it has read the text. Others read it again.
    first_share = 1.0 if open_scorer(classifier, text).is_passage_classifier else 0.5
    prediction = predict(lambda share: report(first_share * share))
    explanations: dict[str, Explanation] = {}

    def report_explaining(share: float) -> None:
        report(first_share + (1 - first_share) * share)

    def explain_once(label: str) -> Explanation:
        if label not in explanations:
            explanations[label] = explain(prediction, label, report_explaining)
        return explanations[label]

    wanted = [*labels_worth_showing(prediction), *map(prediction.find_label, further_labels)]
    labels = list(dict.fromkeys(wanted))
    if labels:
        explain_once(labels[0])  # before the search for passages, which has no progress to report
    findings = find_passages(
        classifier, text, prediction, labels, explain_once, lambda _share: report(1.0)
    )
    for label in (x for finding in findings for x in (finding.label, finding.rival) if x):
        explain_once(label)  # for the shading, where the passages were chosen without it
    return Analysis(prediction, findings, explanations)
