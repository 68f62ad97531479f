"""Read the documents that several annotators finished, and which labels each of them rated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from annotations.projects.documents import in_project
from annotations.projects.projects import ProjectInfo
from annotations.schema import (
    Document,
    FrozenText,
    LabelChoice,
    LabelRevision,
    Layer,
    Person,
    SpanRevision,
)
from annotations.spans.layers import (
    LayerState,
    is_by_an_annotator,
    is_current_labelling,
    is_finished,
    is_live_span,
    layers_by_document,
)
from annotations.store import Store

_BATCH = 200


@dataclass(frozen=True)
class Rater:
    """An annotator's finished layer, and the labels for which its silence means no.

    Whoever worked in the app was offered every label. An imported layer's author may never have
    heard of a label, so they rate only those that they used somewhere in the project.
    """

    layer: LayerState
    on_labels: set[int]
    on_words: set[int]

    @property
    def name(self) -> str:
        return self.layer.author.name


@dataclass(frozen=True)
class SharedDocument:
    id: int
    name: str
    text: str
    raters: list[Rater]


def shared_documents(store: Store, project: ProjectInfo) -> Iterator[SharedDocument]:
    """From one snapshot, in the order of their ids."""
    finished = select().select_from(Layer).where(is_by_an_annotator(), is_finished())
    several = finished.add_columns(Layer.document_id).group_by(Layer.document_id)
    several = several.join(Document).where(in_project(project.id)).having(func.count() > 1)
    query = select(Document.id, Document.name, FrozenText.content).join(FrozenText)
    query = query.where(Document.id.in_(several.correlate(None))).order_by(Document.id)
    every = {label.id for label in project.labels}
    with store.reading() as session:
        own = finished.join(Person).join(Document).where(in_project(project.id))
        used, marked = _labels_used(session, own.add_columns(Person.name))
        for rows in session.execute(query.execution_options(yield_per=_BATCH)).partitions():
            ids = [row.id for row in rows]
            layers, imported = layers_by_document(session, ids), _imported(session, ids)
            for row in rows:
                raters = [
                    Rater(layer, used[name], marked[name])
                    if (row.id, name := layer.author.name) in imported
                    else Rater(layer, every, every)
                    for layer in layers[row.id]
                    if layer.is_an_annotators and layer.is_finished
                ]
                yield SharedDocument(row.id, row.name, row.content, raters)


def _labels_used(
    session: Session, names: Select[str]
) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """By annotator: the labels that they used in any way, and those that they used for spans."""
    spans = names.join(SpanRevision, SpanRevision.layer_id == Layer.id).where(is_live_span())
    given = names.join(LabelRevision, LabelRevision.layer_id == Layer.id).join(LabelChoice)
    given = given.where(is_current_labelling())
    used, marked = defaultdict(set), defaultdict(set)
    for name, label_id in session.execute(spans.add_columns(SpanRevision.label_id).distinct()):
        used[name].add(label_id)
        marked[name].add(label_id)
    for name, label_id in session.execute(given.add_columns(LabelChoice.label_id).distinct()):
        used[name].add(label_id)
    return used, marked


def _imported(session: Session, document_ids: list[int]) -> set[tuple[int, str]]:
    """The layers, by document and name, that were neither submitted nor edited in the app."""
    edits = (
        exists().where(table.layer_id == Layer.id, table.import_id.is_(None))
        for table in (SpanRevision, LabelRevision)
    )
    query = select(Layer.document_id, Person.name).join(Person).where(~Person.is_model)
    query = query.where(Layer.document_id.in_(document_ids), Layer.state.is_(None))
    return {(x.document_id, x.name) for x in session.execute(query.where(*(~x for x in edits)))}
