"""Does `passage` find what people marked, and does the model rely on it?

    python -m benchmarks.evidence [--split val] [--compared 20] [--device cuda]

It reads ERASER Movies from `SIDU_DATA`. Tune with `--split val` only.
"""

import argparse

import numpy as np
from scipy.stats import bootstrap

from annotations.exchange.importing.record_sources import path_source
from annotations.exchange.records import DocumentRecord, Remarks
from benchmarks.texts import DATA
from sidu_core import Explanation, explain, load_classifier
from sidu_core.metrics.faithfulness import faithfulness
from sidu_core.metrics.plausibility import Measure, average_precision
from sidu_core.models.classifier import open_scorer
from sidu_core.text.ranges import as_ranges, touched

MODEL_LABELS = {"NEG": "NEGATIVE", "POS": "POSITIVE"}


def precision(explanation: Explanation, review: DocumentRecord) -> Measure:
    units, scores = explanation.view("word")
    gold = touched(units, as_ranges((span.start, span.end) for span in review.spans))
    return average_precision(scores, gold)


def row(what: str, values: list[float]) -> None:
    low, high = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    print(
        f"| {what} | {len(values)} | {np.mean(values):.3f} | {low:.3f} to {high:.3f} |", flush=True
    )


def plausibility(classifier, reviews: list[DocumentRecord]) -> None:
    of_gold, of_predicted = [], []
    for review in reviews:
        label = MODEL_LABELS[review.spans[0].label]
        of_gold.append(precision(explain(classifier, review.text, "passage", label=label), review))
        of_predicted.append(precision(explain(classifier, review.text, "passage"), review))
    row("Average precision, `passage` for the rationales' label", [m.value for m in of_gold])
    row("Average precision, `passage` for the predicted label", [m.value for m in of_predicted])
    row("Average precision by chance", [m.chance for m in of_gold])


def beside_ig(classifier, reviews: list[DocumentRecord]) -> None:
    """Both explain the predicted label, as ERASER's comprehensiveness asks."""
    precisions = {"passage": [], "ig": []}
    drops = {"passage": [], "ig": [], "random": []}
    random = np.random.default_rng(0)
    for review in reviews:
        scorer = open_scorer(classifier, review.text)
        for method, found in precisions.items():
            explanation = explain(classifier, review.text, method)
            label, (units, scores) = classifier.labels.index(explanation.label), explanation.view()
            found.append(precision(explanation, review).value)
            drops[method].append(faithfulness(scorer, label, units, scores).comprehensiveness)
        by_chance = faithfulness(scorer, label, units, random.random(len(units)))
        drops["random"].append(by_chance.comprehensiveness)
    for method, found in precisions.items():
        row(f"Average precision, `{method}` for the predicted label", found)
    for method, found in drops.items():
        row(f"Comprehensiveness, `{method}`", found)
    row("Comprehensiveness, `passage` less `ig`", np.subtract(drops["passage"], drops["ig"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", default="test", choices=["val", "test"])
    parser.add_argument("--compared", type=int, default=20, help="reviews on which IG runs too")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    corpus = DATA / "eraser-movies.tar.gz"
    in_split = [r for r in path_source(corpus)(Remarks()) if r.split == arguments.split]
    reviews = sorted((review for review in in_split if review.spans), key=lambda r: r.name)
    classifier = load_classifier("sentiment", device=arguments.device)
    print(
        f"{len(reviews)} of the {len(in_split)} {arguments.split} reviews here have rationales.\n"
    )
    print("| What | Reviews | Mean | 95% interval |\n|---|---|---|---|")
    plausibility(classifier, reviews)
    if arguments.compared:  # evenly spread by name, which balances the classes
        picks = np.linspace(0, len(reviews) - 1, arguments.compared).round().astype(int)
        beside_ig(classifier, [reviews[index] for index in np.unique(picks)])


if __name__ == "__main__":
    main()
