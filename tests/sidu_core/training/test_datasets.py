from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from sidu_core import SiduError
from sidu_core.models.card import ModelLabel
from sidu_core.training import evaluation
from sidu_core.training.dataset import Dataset, Example, prepare
from sidu_core.training.splits import assign_splits, stratify


def dataset(labellings, names="abc", multi_label=False, splits=None):
    examples = [
        Example(text_hash=f"{n:04}", word_count=1, labels=tuple(own), split=splits and splits[n])
        for n, own in enumerate(labellings)
    ]
    labels = [ModelLabel(name=name) for name in names]
    return Dataset(project="P", labels=labels, multi_label=multi_label, examples=examples)


def test_each_class_is_split_80_10_10_by_the_seed_and_not_by_the_order():
    raw = dataset("a" * 70 + "b" * 20 + "c" * 10)
    ready = prepare(raw, 0)
    counts = Counter((example.split, *example.labels) for example in ready.examples)
    assert [counts[split, name] for split in ("train", "val", "test") for name in "abc"] == [
        *(56, 16, 8),
        *(7, 2, 1) * 2,
    ]
    assert prepare(raw.model_copy(update={"examples": raw.examples[::-1]}), 0) == ready
    assert prepare(raw, 1).part("test") != ready.part("test")


def test_a_rare_free_label_is_spread_over_the_splits():
    truth = np.random.default_rng(0).random((200, 4)) < [0.5, 0.3, 0.9, 0]
    truth[:10, 3] = True
    parts = stratify(truth, [160, 20, 20], 0)
    assert np.bincount(parts[:10]).tolist() == [8, 1, 1]
    assert abs(truth[parts == 2].sum(axis=0) - truth.sum(axis=0) / 10).max() <= 2


@settings(max_examples=40)
@given(st.integers(10, 60), st.integers(1, 5), st.integers(0, 99))
def test_the_parts_have_the_sizes_asked_for(count, labels, seed):
    truth = np.random.default_rng(seed).random((count, labels)) < 0.3
    assert np.bincount(stratify(truth, [count - 5, 2, 3], seed)).tolist() == [count - 5, 2, 3]


@pytest.mark.parametrize(
    ("given_splits", "sizes", "words"),
    [
        (["Train"] * 14 + ["dev"] * 3 + ["test"] * 3, (14, 3, 3), "the data's own"),
        (["train"] * 17 + ["test"] * 3, (15, 2, 3), "is for validation"),
        ([None] * 14 + ["val"] * 3 + ["test"] * 3, (14, 3, 3), "14 documents without one"),
        (["val"] * 20, (16, 2, 2), "in place of the data's own"),
    ],
)
def test_the_datas_own_split_is_kept_and_completed(given_splits, sizes, words):
    splits, how = assign_splits(given_splits, np.eye(2, dtype=bool)[np.arange(20) % 2], 0)
    assert tuple(map(splits.count, ("train", "val", "test"))) == sizes
    assert all(
        now == "test" for now, was in zip(splits, given_splits, strict=True) if was == "test"
    )
    assert words in how


@pytest.mark.parametrize(("third", "is_said"), [("a", True), ("ab", False), ("", False)])
def test_free_labels_that_behave_like_classes_are_pointed_out(third, is_said):
    ready = prepare(dataset(["a", "b", third] * 10, multi_label=True), 0)
    assert any("exactly one label" in note for note in ready.notes) == is_said


def test_labels_that_are_never_or_always_given_are_left_out_with_a_note():
    ready = prepare(dataset(["a", "ab"] * 10, multi_label=True), 0)
    assert ready.label_names == ["b"]
    assert ready.notes == (
        "Left out, because no training document has c.",
        "Left out, because every training document has a.",
    )


def test_a_text_that_is_trained_on_is_not_tested_on():
    raw = dataset("ab" * 10, splits=["test"] * 4 + ["val"] * 2 + ["train"] * 14)
    twin = raw.examples[0].model_copy(update={"split": "train"})
    ready = prepare(raw.model_copy(update={"examples": (*raw.examples, twin)}), 0)
    assert ready.sizes == {"train": 15, "val": 2, "test": 3}
    assert "same text: 1" in ready.notes[0]


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (dataset("abababab"), "too few examples.*at least 10.*has 8"),
        (dataset("a" * 20), "a single class: every training document is a"),
        (dataset("a" * 20, "a", multi_label=True), "a single class.*negative examples"),
    ],
)
def test_what_cannot_be_learnt_is_refused(raw, words):
    with pytest.raises(SiduError, match=words):
        prepare(raw, 0)


def test_of_two_copies_of_a_text_the_labelled_one_counts():
    raw = dataset(["", "a"] * 10, "a", multi_label=True)
    twin = raw.examples[0].model_copy(update={"labels": ("a",), "split": "holdout"})
    ready = prepare(raw.model_copy(update={"examples": (*raw.examples, twin)}), 0)
    assert ready.examples[0].labels == ("a",)
    assert [note.rpartition(": ")[2] for note in ready.notes] == ["1.", "1.", "holdout."]


def test_scores_worked_out_by_hand():
    truth = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0]], dtype=bool)
    predicted = np.array([[1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]], dtype=bool)
    scores = evaluation.score(truth, predicted, "abc", multi_label=True)
    assert (scores.accuracy, scores.subset_accuracy) == (9 / 12, 2 / 4)
    assert list(dict(scores.micro).values()) == pytest.approx([2 / 3, 2 / 4, 4 / 7])
    assert list(dict(scores.macro).values()) == pytest.approx([2 / 3, 1 / 2, 0.8 / 2])
    assert dict(scores.labels["b"]) == {"precision": None, "recall": 0, "f1": 0}
    assert dict(scores.labels["c"]) == {"precision": None, "recall": None, "f1": None}


def test_scores_of_exclusive_classes_equal_scikit_learns():
    true, said = np.random.default_rng(0).integers(3, size=(2, 50))
    flags = np.eye(3, dtype=bool)
    scores = evaluation.score(flags[true], flags[said], "abc", multi_label=False)
    assert scores.accuracy == scores.subset_accuracy == metrics.accuracy_score(true, said)
    assert scores.macro.f1 == pytest.approx(metrics.f1_score(true, said, average="macro"))


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_baselines_learn_from_the_training_documents_alone(multi_label):
    splits = ["train"] * 12 + ["val"] * 2 + ["test"] * 4
    ready = prepare(dataset("aab" * 4 + "ab" + "abbb", "ab", multi_label, splits), 0)
    words = {e.text_hash: {"a": "apple pie", "b": "pear pie"}[e.labels[0]] for e in ready.examples}
    found = evaluation.evaluate(ready, words.get, ~ready.truth(ready.part("test")))
    accuracies = (found.model, found.majority, found.tfidf)
    assert [scores.subset_accuracy for scores in accuracies] == [0, 0.25, 1]
    assert found.support == {"a": 1, "b": 3}


def test_the_threshold_moves_only_on_enough_validation_documents():
    def threshold(count):
        ready = dataset(["a", ""] * count, "a", True, ["val"] * 2 * count)
        return evaluation.choose_threshold(ready, np.array([[-0.1], [-3.0]] * count))

    assert (threshold(9), threshold(10)) == (0.5, 0.35)
