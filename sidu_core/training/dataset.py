"""Labelled documents, made ready for training. Loads no torch."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias, get_args

import numpy as np

from sidu_core.errors import SiduError
from sidu_core.models.card import LearntFrom, ModelLabel, Record, Split, span_digest, text_digest
from sidu_core.text.ranges import Flags
from sidu_core.training.splits import assign_splits, own_split

ReadText: TypeAlias = Callable[[str], str]  # by its hash, so that not all are in memory at once

FEWEST_DOCUMENTS = 10
SPLITS: tuple[Split, ...] = get_args(Split)
_AS_IF_CLASSES = (
    "Every document has exactly one label, but the model may give any number. If it is to pick "
    "one, learn only labels of one group."
)


class Example(Record):
    text_hash: str
    word_count: int
    labels: tuple[str, ...]
    spans: tuple[tuple[int, int, str], ...] = ()
    split: str | None = None


class Dataset(Record):
    project: str
    labels: tuple[ModelLabel, ...]
    multi_label: bool
    examples: tuple[Example, ...]
    labelled_by: tuple[str, ...] = ()
    model_labelled: bool = False
    split: str = ""  # how the documents were split, in words
    notes: tuple[str, ...] = ()

    @property
    def label_names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def sizes(self) -> dict[Split, int]:
        return {split: len(self.part(split)) for split in SPLITS}

    def part(self, split: Split) -> list[Example]:
        return [example for example in self.examples if example.split == split]

    def truth(self, examples: Sequence[Example]) -> Flags:
        """(examples, labels)."""
        names = self.label_names
        flags = [[name in example.labels for name in names] for example in examples]
        return np.array(flags, dtype=bool).reshape(len(examples), len(names))

    def learnt_from(self, *, with_spans: bool) -> LearntFrom:
        def digests(example: Example) -> tuple[str, ...]:
            places = dict.fromkeys((start, end) for start, end, _ in example.spans if with_spans)
            return tuple(span_digest(example.text_hash, *place) for place in places)

        return LearntFrom(
            train={text_digest(one.text_hash): digests(one) for one in self.part("train")},
            val=tuple(text_digest(one.text_hash) for one in self.part("val")),
        )


def prepare(raw: Dataset, seed: int) -> Dataset:
    """Split the documents, and leave out the labels from which nothing can be learnt."""
    notes = list(raw.notes)
    examples = _distinct(raw.examples, notes)
    if len(examples) < FEWEST_DOCUMENTS:
        why = "".join(f" {note}" for note in notes)
        raise SiduError(
            f"too few examples: training needs at least {FEWEST_DOCUMENTS} labelled documents, "
            f"and {raw.project} has {len(examples)}. Teaching needs none.{why}"
        )
    if unknown := sorted({e.split for e in examples if e.split and not own_split(e.split)}):
        notes.append(f"Splits that count as none, since they are unknown: {', '.join(unknown)}.")
    splits, how = assign_splits([e.split for e in examples], raw.truth(examples), seed)
    examples = [e.model_copy(update={"split": s}) for e, s in zip(examples, splits, strict=True)]
    labels = _learnable(raw, [e for e in examples if e.split == "train"], notes)
    names = {label.name for label in labels}
    examples = [_with_only(example, names) for example in examples]
    if not raw.multi_label and (lost := sum(not example.labels for example in examples)):
        notes.append(f"Documents left out with their class: {lost:,}.")
        examples = [example for example in examples if example.labels]
    if raw.multi_label and len(labels) > 1 and all(len(e.labels) == 1 for e in examples):
        notes.append(_AS_IF_CLASSES)
    changes = {"labels": labels, "examples": tuple(examples), "split": how, "notes": tuple(notes)}
    dataset = raw.model_copy(update=changes)
    for split, size in dataset.sizes.items():
        if not size:
            raise SiduError(f"too few examples: none is left for the split {split}")
    return dataset


def _distinct(examples: Sequence[Example], notes: list[str]) -> list[Example]:
    """A text in two splits would be tested on after it was learnt. The order is the texts' own."""
    kept: dict[str, Example] = {}
    for example in sorted(
        examples, key=lambda one: (not one.labels, own_split(one.split) != "train")
    ):
        kept.setdefault(example.text_hash, example)
    if repeats := len(examples) - len(kept):
        notes.append(f"Documents left out because another has the same text: {repeats:,}.")
    if differing := sum(one.labels != kept[one.text_hash].labels for one in examples):
        notes.append(
            f"Such documents whose labels differ from those that were kept: {differing:,}."
        )
    return [kept[text_hash] for text_hash in sorted(kept)]


def _learnable(raw: Dataset, train: Sequence[Example], notes: list[str]) -> tuple[ModelLabel, ...]:
    uses = Counter(name for example in train for name in example.labels)
    if not raw.multi_label and len(uses) < 2:
        raise SiduError(
            f"a single class: every training document is {next(iter(uses))}, "
            "and a classifier needs examples of at least two"
        )
    left_out = []
    for count, how_many in ((0, "no"), (len(train), "every")):
        if names := [name for name in raw.label_names if uses[name] == count]:
            left_out.append(f"{how_many} training document has {', '.join(names)}")
    labels = tuple(label for label in raw.labels if 0 < uses[label.name] < len(train))
    if not labels:
        raise SiduError(
            f"a single class: {' and '.join(left_out)}. A label needs documents with it and "
            "without it; unlabelled ones can be counted as negative examples"
        )
    notes += [f"Left out, because {reason}." for reason in left_out]
    return labels


def _with_only(example: Example, names: set[str]) -> Example:
    labels = tuple(name for name in example.labels if name in names)
    spans = tuple(span for span in example.spans if span[2] in labels)
    return example.model_copy(update={"labels": labels, "spans": spans})
