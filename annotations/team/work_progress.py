"""Count how far a project's work has come, for each annotator and in all."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select

from annotations.projects.documents import in_project
from annotations.projects.people import GOLD, Author
from annotations.schema import Document, Layer, Person, Project
from annotations.spans.layer_states import is_done
from annotations.spans.layers import SKIPPED, is_by
from annotations.store import Store


@dataclass(frozen=True)
class Progress:
    documents: int
    complete: int  # finished by as many as the project asks for
    people: dict[Author, Counter[str]]  # documents by state; the gold is among them


@dataclass(frozen=True)
class Assignment:
    document_id: int
    document: str
    author: Author
    state: str
    reason: str


def progress(store: Store, project_id: int) -> Progress:
    assigned = select().select_from(Layer).join(Document).where(in_project(project_id))
    states = assigned.join(Person).add_columns(Person.name, Layer.state, func.count())
    states = states.where(Layer.state.is_not(None)).group_by(Person.name, Layer.state)
    people: dict[Author, Counter[str]] = defaultdict(Counter)
    with store.reading() as session:
        for name, state, count in session.execute(states):
            people[Author(name)][state] = count
        wanted = session.get_one(Project, project_id).annotators_per_document
        done = assigned.add_columns(Layer.document_id).where(is_done())
        complete = done.group_by(Layer.document_id).having(func.count() >= wanted).subquery()
        return Progress(
            session.scalar(select(func.count(Document.id)).where(in_project(project_id))) or 0,
            session.scalar(select(func.count()).select_from(complete)) or 0,
            dict(sorted(people.items())),
        )


def own_progress(store: Store, project_id: int, author: Author) -> Counter[str | None]:
    query = select(Layer.state, func.count()).join(Document).group_by(Layer.state)
    with store.reading() as session:
        rows = session.execute(query.where(in_project(project_id), is_by(author)))
        return Counter(dict(rows.all()))


def assignments(
    store: Store, project_id: int, document_id: int | None, limit: int
) -> list[Assignment]:
    """One document's or, without one, those that were skipped."""
    query = select(Document.id, Document.name, Person.name, Layer.state, Layer.reason)
    query = query.select_from(Layer).join(Document).join(Person)
    wanted = Document.id == document_id if document_id else Layer.state == SKIPPED
    query = query.where(in_project(project_id), wanted, Layer.state.is_not(None), ~is_by(GOLD))
    with store.reading() as session:
        rows = session.execute(query.order_by(Layer.id.desc()).limit(limit))
        return [
            Assignment(i, name, Author(who), state or "", why) for i, name, who, state, why in rows
        ]
