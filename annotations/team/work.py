"""The work queue. An assignment is a layer that has a state."""

import time
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session

from annotations.projects.documents import in_project
from annotations.projects.events import record_event
from annotations.projects.people import GOLD, Author, ensure_person
from annotations.schema import Document, Layer, Project
from annotations.spans.layer_states import change_state, holds_a_place, places_taken
from annotations.spans.layers import (
    OPEN,
    SKIPPED,
    SUBMITTED,
    WITHDRAWN,
    ensure_layer,
    is_by,
    is_finished,
)
from annotations.store import Store
from sidu_core.errors import SiduError

_DOCUMENTS_PER_WRITE = 100
_PAUSE_SECONDS = 0.005  # lets a waiting save in


def set_state(store: Store, document_id: int, author: Author, state: str) -> int:
    """A reviewer assigns, reopens or withdraws one document. Returns how many annotators it has."""
    with store.writing() as session:
        if session.get(Document, document_id) is None:
            raise SiduError("the document does not exist")
        layer = ensure_layer(session, document_id, ensure_person(session, author).id)
        if state == WITHDRAWN and layer.state == SUBMITTED:
            raise SiduError(f"{author} has submitted it meanwhile")
        if layer.state != state:
            change_state(session, layer, state)
        return places_taken(session, document_id)


def withdraw_open(session: Session, person_id: int, project_id: int) -> None:
    """What they have marked so far is kept, and comes back with a new assignment."""
    within = Layer.document_id.in_(select(Document.id).filter_by(project_id=project_id))
    own = update(Layer).filter_by(person_id=person_id, state=OPEN).where(within)
    session.execute(own.values(state=WITHDRAWN))


def withdraw_all(store: Store, project_id: int, author: Author) -> None:
    with store.writing() as session:
        withdraw_open(session, ensure_person(session, author).id, project_id)
        record_event(session, "work", f"withdrew all open documents from {author}", project_id)


def can_take(store: Store, project_id: int, author: Author) -> bool:
    with store.reading() as session:
        return _free_for(session, project_id, author) is not None


def take_next(store: Store, project_id: int, author: Author) -> int | None:
    """One that they have open already, or else the first that still lacks an annotator."""
    own = select(Layer.document_id).join(Document).where(in_project(project_id), is_by(author))
    with store.writing() as session:
        if waiting := session.scalar(own.where(Layer.state == OPEN).order_by(Document.id).limit(1)):
            return waiting
        if document_id := _free_for(session, project_id, author):
            layer = ensure_layer(session, document_id, ensure_person(session, author).id)
            change_state(session, layer, OPEN)
        return document_id


def distribute(
    store: Store, project_id: int, people: Sequence[Author], split: str | None, limit: int | None
) -> tuple[int, int]:
    """Returns how many assignments were made, and how many documents still lack an annotator.

    The least loaded come first and, among those, who has shared least with the others, so that
    agreement can be measured for every pair.
    """
    with store.writing() as session:
        ids = [ensure_person(session, author).id for author in people]
        wanted = session.get_one(Project, project_id).annotators_per_document
        loads = select(Layer.person_id, func.count()).join(Document).group_by(Layer.person_id)
        rows = session.execute(loads.where(in_project(project_id), holds_a_place()))
        load = Counter(dict(rows.all()))
    with store.reading() as session:
        lacking = _lacking(project_id, wanted).where(*([Document.split == split] if split else []))
        documents = session.scalars(lacking.limit(limit)).all()
    dealer = _Dealer(ids, wanted, load)
    for first in range(0, len(documents), _DOCUMENTS_PER_WRITE):
        with store.writing() as session:
            dealer.deal(session, documents[first : first + _DOCUMENTS_PER_WRITE])
        time.sleep(_PAUSE_SECONDS)
    if dealer.made:
        with store.writing() as session:
            what = f"made {dealer.made:,} assignments among {', '.join(map(str, people))}"
            record_event(session, "work", what, project_id)
    return dealer.made, dealer.short


class _Dealer:
    def __init__(self, people: list[int], wanted: int, load: Counter[int]) -> None:
        self.made = self.short = 0
        self._people = people
        self._wanted = wanted
        self._load = load
        self._together: Counter[tuple[int, int]] = Counter()

    def deal(self, session: Session, documents: Sequence[int]) -> None:
        query = select(Layer).where(Layer.document_id.in_(documents), ~is_by(GOLD))
        layers: dict[int, dict[int, Layer]] = {document: {} for document in documents}
        for layer in session.scalars(query):
            layers[layer.document_id][layer.person_id] = layer
        holding = set(session.scalars(query.with_only_columns(Layer.id).where(holds_a_place())))
        for document, own in layers.items():
            team = [person for person, layer in own.items() if layer.id in holding]
            asked = {*team, *(person for person, layer in own.items() if layer.state == SKIPPED)}
            free = [person for person in self._people if person not in asked]
            while free and len(team) < self._wanted:
                free.remove(person := self._choose(free, team))
                layer = own.get(person) or Layer(document_id=document, person_id=person)
                layer.state = OPEN
                session.add(layer)
                team.append(person)
                self.made += 1
            self.short += len(team) < self._wanted

    def _choose(self, free: list[int], team: list[int]) -> int:
        chosen = min(free, key=lambda x: (self._load[x], sum(self._together[x, y] for y in team)))
        self._load[chosen] += 1
        self._together.update(pair for x in team for pair in ((chosen, x), (x, chosen)))
        return chosen


def _lacking(project_id: int, wanted: int) -> Select[int]:
    taken = select(func.count()).where(Layer.document_id == Document.id, holds_a_place())
    is_short = taken.scalar_subquery() < wanted
    return select(Document.id).where(in_project(project_id), is_short).order_by(Document.id)


def _free_for(session: Session, project_id: int, author: Author) -> int | None:
    project = session.get_one(Project, project_id)
    if not project.self_service:
        return None
    had = exists().where(
        Layer.document_id == Document.id, is_by(author), Layer.state.is_not(None) | is_finished()
    )
    return session.scalar(
        _lacking(project_id, project.annotators_per_document).where(~had).limit(1)
    )
