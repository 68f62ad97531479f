"""Open, submit, skip or withdraw a layer, and note that in the history."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.projects.people import GOLD
from annotations.schema import Account, Document, Layer, Person
from annotations.spans.layers import OPEN, SKIPPED, SUBMITTED, WITHDRAWN, has_revisions, is_by


def change_state(
    session: Session, layer: Layer, state: str, reason: str = "", operation: str | None = None
) -> None:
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
    is_handed_in = SUBMITTED in (layer.state, state) or (
        layer.state is None and _has_work(session, layer)
    )
    kind = "gold" if owner == GOLD.name else "submission" if is_handed_in else "work"
    layer.state, layer.reason = state, reason if state == SKIPPED else ""
    project_id = session.get_one(Document, layer.document_id).project_id
    record_event(session, kind, what, project_id, layer.document_id, operation=operation)


def _has_work(session: Session, layer: Layer) -> bool:
    return bool(session.scalar(select(Layer.id).filter_by(id=layer.id).where(is_done())))


def is_done() -> ColumnElement[bool]:
    """Submitted, or done outside the queue by someone who has an account now."""
    has_account = Layer.person_id.in_(select(Account.person_id))
    earlier = Layer.state.is_(None) & has_account & has_revisions(Layer.id)
    return ((Layer.state == SUBMITTED) & ~is_by(GOLD)) | earlier
