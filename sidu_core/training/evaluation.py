"""Score a classifier on the test documents, beside a majority and a TF-IDF baseline."""

import math
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from sidu_core.models.card import Evaluation, Quality, Scores
from sidu_core.text.ranges import Flags, Floats
from sidu_core.training.dataset import Dataset, ReadText

_FEWEST_FOR_A_THRESHOLD = 20  # validation documents
_THRESHOLDS = np.arange(2, 19) / 20
_THRESHOLD_REACH = 2  # in steps; F1 is averaged over as many neighbours each way
_TFIDF_WORDS = 50_000


def decide(logits: Floats, threshold: float | None) -> Flags:
    """Which labels are predicted. Without a threshold, the most likely one."""
    if threshold is None:
        chosen: Flags = np.arange(logits.shape[1]) == logits.argmax(axis=1)[:, None]
        return chosen
    return logits >= math.log(threshold / (1 - threshold))


def micro_f1(truth: Flags, predicted: Flags) -> float:
    return float(2 * (truth & predicted).sum() / max(truth.sum() + predicted.sum(), 1))


def choose_threshold(dataset: Dataset, validation_logits: Floats) -> float | None:
    """One for all labels: a validation split is too small to choose one for each."""
    if not dataset.multi_label:
        return None
    truth = dataset.truth(dataset.part("val"))
    if len(truth) < _FEWEST_FOR_A_THRESHOLD:
        return 0.5
    f1 = np.array([micro_f1(truth, decide(validation_logits, p)) for p in _THRESHOLDS])
    padded = np.pad(f1, _THRESHOLD_REACH, "edge")
    smooth = np.convolve(padded, np.ones(2 * _THRESHOLD_REACH + 1), "valid").round(9)
    return float(_THRESHOLDS[np.lexsort((-abs(_THRESHOLDS - 0.5), smooth))[-1]])


def evaluate(dataset: Dataset, read_text: ReadText, predicted: Flags) -> Evaluation:
    """`predicted` is what the model says about the test documents."""
    known, truth = (dataset.truth(dataset.part(split)) for split in ("train", "test"))
    threshold = 0.5 if dataset.multi_label else None
    usual = np.tile(known.mean(axis=0) - 0.5 - 1e-9, (len(truth), 1))

    def scores(flags: Flags) -> Scores:
        return score(truth, flags, dataset.label_names, multi_label=dataset.multi_label)

    return Evaluation(
        documents=len(truth),
        support=dict(zip(dataset.label_names, truth.sum(axis=0).tolist(), strict=True)),
        model=scores(predicted),
        majority=scores(decide(usual, threshold)),
        tfidf=scores(decide(_tfidf_logits(dataset, read_text), threshold)),
    )


def score(truth: Flags, predicted: Flags, names: Sequence[str], *, multi_label: bool) -> Scores:
    """Macro averages leave out the labels for which a measure is undefined."""
    by_label = np.array([_measures(*pair) for pair in zip(truth.T, predicted.T, strict=True)])
    defined = (column[~np.isnan(column)] for column in by_label.T)
    wholly_right = float((truth == predicted).all(axis=1).mean())
    return Scores(
        accuracy=float((truth == predicted).mean()) if multi_label else wholly_right,
        subset_accuracy=wholly_right,
        micro=_quality(_measures(truth.ravel(), predicted.ravel())),
        macro=_quality([column.mean() if len(column) else np.nan for column in defined]),
        labels=dict(zip(names, map(_quality, by_label.tolist()), strict=True)),
    )


def _measures(truth: Flags, predicted: Flags) -> list[float]:
    found = precision_recall_fscore_support(
        truth, predicted, average="binary", pos_label=True, zero_division=np.nan
    )
    return list(found[:3])


def _quality(measures: Sequence[float]) -> Quality:
    precision, recall, f1 = (None if np.isnan(value) else float(value) for value in measures)
    return Quality(precision=precision, recall=recall, f1=f1)


def _tfidf_logits(dataset: Dataset, read_text: ReadText) -> Floats:
    """A logistic regression per label, on the words of the whole document."""
    train, test = dataset.part("train"), dataset.part("test")
    words = TfidfVectorizer(
        token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, max_features=_TFIDF_WORDS
    )
    known = words.fit_transform(read_text(example.text_hash) for example in train)
    asked = words.transform(read_text(example.text_hash) for example in test)
    regression = LogisticRegression(
        C=10, class_weight="balanced", solver="liblinear", random_state=0
    )
    return np.column_stack(
        [regression.fit(known, flags).decision_function(asked) for flags in dataset.truth(train).T]
    )
