"""Count how far a project's work has come, for each annotator and in all."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select

from annotations.projects.documents import in_project
from annotations.projects.people import GOLD, MODEL_SUGGESTED, Author
from annotations.schema import Document, Layer, Person, Project
from annotations.spans.layer_states import has_filled_a_place
from annotations.spans.layers import OPEN, SKIPPED, is_by, is_by_an_annotator, is_finished
from annotations.store import Store

UNASSIGNED = "unassigned"  # in place of a state, for work that was finished outside the queue


@dataclass(frozen=True)
class Progress:
    documents: int
    complete: int  # finished by as many as the project asks for
    annotated: int  # finished by at least one annotator
    gold: int  # whose gold is finished
    people: dict[Author, Counter[str]]  # each annotator's documents, by state


@dataclass(frozen=True)
class Assignment:
    document_id: int
    document: str
    author: Author
    state: str
    reason: str


def progress(store: Store, project_id: int) -> Progress:
    layers = select().select_from(Layer).join(Document).where(in_project(project_id))
    states = layers.join(Person).add_columns(Person.name, Layer.state, func.count())
    states = states.where(is_by_an_annotator(), Layer.state.is_not(None) | is_finished())
    finished = layers.add_columns(
        func.count().filter(has_filled_a_place()).label("places"),
        func.count().filter(is_by_an_annotator()).label("annotators"),
        func.count().filter(is_by(GOLD)).label("gold"),
    )
    each = finished.where(is_finished()).group_by(Layer.document_id).subquery().columns
    people: dict[Author, Counter[str]] = defaultdict(Counter)
    with store.reading() as session:
        for name, state, count in session.execute(states.group_by(Person.name, Layer.state)):
            people[Author(name)][state or UNASSIGNED] = count
        wanted = session.get_one(Project, project_id).annotators_per_document
        totals = select(
            func.count().filter(each.places >= wanted),
            func.count().filter(each.annotators > 0),
            func.count().filter(each.gold > 0),
        )
        complete, annotated, gold = session.execute(totals).one()
        documents = session.scalar(select(func.count(Document.id)).where(in_project(project_id)))
    return Progress(
        documents=documents or 0,
        complete=complete,
        annotated=annotated,
        gold=gold,
        people=dict(sorted(people.items())),
    )


def own_progress(store: Store, project_id: int, author: Author) -> Counter[str | None]:
    query = select(Layer.state, func.count()).join(Document).group_by(Layer.state)
    with store.reading() as session:
        rows = session.execute(query.where(in_project(project_id), is_by(author)))
        return Counter(dict(rows.all()))


def assignments(
    store: Store, project_id: int, document_id: int | None, limit: int
) -> list[Assignment]:
    """Who works or worked on one document or, without one, the documents that were skipped."""
    query = select(Document.id, Document.name, Person.name, Layer.state, Layer.reason)
    query = query.select_from(Layer).join(Document).join(Person)
    wanted = Document.id == document_id if document_id else Layer.state == SKIPPED
    is_listed = Layer.state.is_not(None) | has_filled_a_place()
    query = query.where(in_project(project_id), wanted, is_listed, ~is_by(GOLD))
    with store.reading() as session:
        rows = session.execute(query.order_by(Layer.id.desc()).limit(limit))
        return [
            Assignment(i, name, Author(who), state or UNASSIGNED, why)
            for i, name, who, state, why in rows
        ]


def lacking_gold(store: Store, project_id: int) -> dict[int, bool]:
    """The documents with finished work but no finished gold, and whether someone is still at it."""
    own = select(Layer.id).where(Layer.document_id == Document.id)
    has_work = own.where(~is_by(GOLD), ~is_by(MODEL_SUGGESTED), is_finished()).exists()
    has_gold = own.where(is_by(GOLD), is_finished()).exists()
    is_under_way = own.where(is_by_an_annotator(), Layer.state == OPEN).exists()
    query = select(Document.id, is_under_way).where(in_project(project_id), has_work, ~has_gold)
    with store.reading() as session:
        return dict(session.execute(query.order_by(Document.id)).all())
