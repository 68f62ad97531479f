"""Turn a project's annotations into examples to train on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from sqlalchemy import select

from annotations.projects.documents import in_project
from annotations.projects.names import clean_name
from annotations.projects.people import GOLD, MODEL_SUGGESTED
from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.schema import Document, FrozenText, Judgement, LabelRevision
from annotations.spans.layers import LayerState, Span, layers_by_document
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.models.card import ModelLabel, Record
from sidu_core.training.dataset import Dataset, Example

_BATCH = 500
_UNLABELLED = "Documents left out because nobody has labelled them"
_IN_THE_QUEUE = "Documents left out because nobody has submitted them yet"
_NEGATIVE = "Documents without any label, counted as negative examples"
_MODEL_ONLY = "Documents left out because they are only model-labelled, which was not asked for"
_CONFIRMED_ONLY = (
    "Documents left out because they have only verdicts, which Teach learns from "
    "(sidu teach, or the Teach page)"
)
_NO_CLASS = (
    "Documents left out because they have none of these classes "
    "(a label that is learnt alone has them as negative examples)"
)
_UNDECIDED = "Documents left out because their annotators give no class a majority"


class Selection(Record):
    labels: tuple[str, ...] = ()  # all, if none is named
    topics: Mapping[str, str] = {}  # the topic into which a label is merged
    model_labelled: bool = False
    # `auto` takes them as negative if they came in one import with labelled documents.
    unlabelled: Literal["auto", "skip", "negative"] = "auto"


class Targets:
    """The labels that a model is to predict, each standing for one or more of the project's."""

    def __init__(self, project: ProjectInfo, selection: Selection) -> None:
        by_name = {label.name: label for label in project.labels}
        for name in (*selection.labels, *selection.topics):
            if name not in by_name:
                known = ", ".join(by_name) or "none"
                raise SiduError(f"{project.name} has no label {name}; its labels are {known}")
        wanted = {*(selection.labels or by_name), *selection.topics}
        self._members: dict[str, list[LabelInfo]] = {}
        for label in (label for label in project.labels if label.name in wanted):
            topic = clean_name(selection.topics.get(label.name, label.name), "topic")
            self._members.setdefault(topic, []).append(label)
        if not self._members:
            raise SiduError(f"{project.name} has no labels yet")
        chosen = [label for members in self._members.values() for label in members]
        groups = {label.group for label in chosen}
        self.multi_label = len(groups) > 1 or None in groups or len(self._members) == 1
        self.name_of = {m.id: name for name, members in self._members.items() for m in members}
        self._free = {label.id for label in chosen if not label.group}

    @property
    def labels(self) -> tuple[ModelLabel, ...]:
        return tuple(_model_label(name, members) for name, members in self._members.items())

    def given_by(self, layer: LayerState) -> set[str]:
        """Evidence for a free label says that it applies. A class may have evidence against it."""
        ids = {*layer.label_ids, *(s.label_id for s in layer.spans if s.label_id in self._free)}
        return {self.name_of[label_id] for label_id in ids if label_id in self.name_of}


def project_dataset(store: Store, project: ProjectInfo, selection: Selection) -> Dataset:
    """Not yet split. Its notes count the documents that were left out."""
    targets = Targets(project, selection)
    examples, authors = [], set()
    counts: Counter[str] = Counter()
    columns = (Document.id, Document.text_hash, FrozenText.word_count, Document.split)
    query = select(*columns, Document.import_id).join(FrozenText).where(in_project(project.id))
    with store.reading() as session:
        rows = session.execute(query.order_by(Document.id)).all()
        labelled_imports = set(session.scalars(select(LabelRevision.import_id).distinct())) - {None}
        judged = set(session.scalars(select(Judgement.document_id).distinct()))
        layers: dict[int, list[LayerState]] = {}
        for start in range(0, len(rows), _BATCH):
            layers |= layers_by_document(session, [row.id for row in rows[start : start + _BATCH]])
    negative = {"skip": False, "negative": True}
    for row in rows:
        present = [layer for layer in layers[row.id] if layer.is_finished]
        if not present and any(layer.state for layer in layers[row.id]):
            counts[_IN_THE_QUEUE] += 1
            continue
        present = _gold_alone(present, with_suggested=selection.model_labelled) or present
        usable = [one for one in present if selection.model_labelled or not one.author.is_model]
        is_negative = negative.get(selection.unlabelled, row.import_id in labelled_imports)
        labels = _vote(targets, usable)
        if not usable:
            is_kept = targets.multi_label and is_negative and not present
            is_judged = row.id in judged and all(x.author == MODEL_SUGGESTED for x in present)
            why_not = _CONFIRMED_ONLY if is_judged else _MODEL_ONLY if present else _UNLABELLED
            counts[_NEGATIVE if is_kept else why_not] += 1
            if not is_kept:
                continue
        elif not targets.multi_label and len(labels) != 1:
            counts[_UNDECIDED if any(map(targets.given_by, usable)) else _NO_CLASS] += 1
            continue
        authors |= {layer.author for layer in usable}
        examples.append(
            Example(
                text_hash=row.text_hash,
                word_count=row.word_count,
                labels=labels,
                spans=_spans(targets.name_of, usable),
                split=row.split,
            )
        )
    return Dataset(
        project=project.name,
        labels=targets.labels,
        multi_label=targets.multi_label,
        examples=tuple(examples),
        labelled_by=tuple(map(str, sorted(authors))),
        model_labelled=any(author.is_model for author in authors),
        notes=tuple(f"{what}: {count:,}." for what, count in counts.items()),
    )


def _gold_alone(layers: Sequence[LayerState], *, with_suggested: bool) -> list[LayerState]:
    def is_kept(span: Span) -> bool:
        return with_suggested or not (span.provenance and span.provenance.is_model_suggested)

    return [replace(x, spans=list(filter(is_kept, x.spans))) for x in layers if x.author == GOLD]


def _vote(targets: Targets, layers: Sequence[LayerState]) -> tuple[str, ...]:
    """The labels that at least half give, and those whose evidence someone marked without voting.

    People outrank models.
    """
    if not targets.multi_label:
        layers = [layer for layer in layers if targets.given_by(layer)]
    layers = [layer for layer in layers if not layer.author.is_model] or layers
    ballots = [targets.given_by(layer) for layer in layers if layer.label_ids or layer.state]
    votes = Counter(name for names in ballots for name in names)
    others = (layer for layer in layers if not (layer.label_ids or layer.state))
    marked = (name for layer in others for name in targets.given_by(layer))
    return tuple(sorted({*marked, *(n for n, count in votes.items() if 2 * count >= len(ballots))}))


def _spans(
    name_of: Mapping[int, str], layers: Sequence[LayerState]
) -> tuple[tuple[int, int, str], ...]:
    spans = (span for layer in layers for span in layer.spans if span.label_id in name_of)
    return tuple(sorted({(span.start, span.end, name_of[span.label_id]) for span in spans}))


def _model_label(name: str, members: Sequence[LabelInfo]) -> ModelLabel:
    if [member.name for member in members] == [name]:
        return ModelLabel(name=name, description=members[0].description)
    lines = (member.description or member.name for member in members)
    names = tuple(member.name for member in members)
    return ModelLabel(name=name, description="\n".join(lines), members=names)
