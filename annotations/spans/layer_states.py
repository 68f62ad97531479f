"""Open, submit, skip or withdraw a layer, and note that in the history."""

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.projects.people import GOLD
from annotations.schema import Account, Document, Layer, Person, Project
from annotations.spans.layers import (
    OPEN,
    SKIPPED,
    SUBMITTED,
    WITHDRAWN,
    is_by_an_annotator,
    is_finished,
)
from sidu_core.errors import SiduError


def change_state(
    session: Session, layer: Layer, state: str, reason: str = "", operation: str | None = None
) -> None:
    project_id = session.get_one(Document, layer.document_id).project_id
    if layer.state == SKIPPED and state in (OPEN, SUBMITTED):
        _require_a_free_place(session, layer.document_id, project_id)
    owner = session.get_one(Person, layer.person_id).name
    is_own = owner == session.info.get("actor")
    whose = "the gold" if owner == GOLD.name else "their work" if is_own else f"the work of {owner}"
    if state == OPEN and layer.state in (None, WITHDRAWN):
        what = "took this document" if is_own else f"assigned this document to {owner}"
    else:
        what = {
            OPEN: f"reopened {whose}",
            SUBMITTED: f"{'finished' if owner == GOLD.name else 'submitted'} {whose}",
            SKIPPED: f"skipped this document: {reason}",
            WITHDRAWN: f"withdrew this document from {owner}",
        }[state]
    # The first two count as revisions, since they change which work is finished.
    is_handed_in = state == SUBMITTED or _is_finished(session, layer)
    kind = "gold" if owner == GOLD.name else "submission" if is_handed_in else "work"
    layer.state, layer.reason = state, reason if state == SKIPPED else ""
    record_event(session, kind, what, project_id, layer.document_id, operation=operation)


def has_filled_a_place() -> ColumnElement[bool]:
    """Finished work that counts towards a document's number of annotators.

    Outside the queue, only work by someone with an account does. Otherwise an imported corpus's
    own labels would keep its documents from being assigned.
    """
    is_of_the_team = Layer.state.is_not(None) | Layer.person_id.in_(select(Account.person_id))
    return is_by_an_annotator() & is_of_the_team & is_finished()


def holds_a_place() -> ColumnElement[bool]:
    return ((Layer.state == OPEN) & is_by_an_annotator()) | has_filled_a_place()


def places_taken(session: Session, document_id: int) -> int:
    holders = select(func.count(Layer.id)).where(Layer.document_id == document_id, holds_a_place())
    return session.scalar(holders) or 0


def _require_a_free_place(session: Session, document_id: int, project_id: int) -> None:
    wanted = session.get_one(Project, project_id).annotators_per_document
    if places_taken(session, document_id) >= wanted:
        team = "its annotator" if wanted == 1 else f"its {wanted} annotators"
        raise SiduError(
            f"this document already has {team} (to make room, a reviewer can withdraw it from "
            "someone, or raise the number of annotators per document)"
        )


def _is_finished(session: Session, layer: Layer) -> bool:
    return bool(session.scalar(select(Layer.id).filter_by(id=layer.id).where(is_finished())))
