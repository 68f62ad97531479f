"""Tell whether a project's annotations are still those from which a cached figure was computed."""

import hashlib

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from annotations.projects.projects import labels_of
from annotations.schema import Document, Event, LabelRevision, Layer, SpanRevision
from annotations.spans.layers import is_by_an_annotator
from annotations.store import Store

# Kinds of event that change no figure. Any other kind, even a new one, counts as a change.
_HARMLESS = ("guidelines", "judgement", "project", "role", "work")


def annotation_fingerprint(store: Store, project_id: int, *, for_agreement: bool = False) -> str:
    """A cache key that changes with the project's documents, labels and annotations.

    With `for_agreement`, it ignores the gold, models' layers and work that is still in the queue.
    """
    layers = select(Layer.id).join(Document).where(Document.project_id == project_id)
    owners = layers.with_only_columns(Layer.person_id).distinct().order_by(Layer.person_id)
    harmless = [*_HARMLESS, "gold"] if for_agreement else _HARMLESS
    if for_agreement:
        owners = owners.where(is_by_an_annotator())
        # A submitted layer is locked, and its submission is an event.
        layers = layers.where(is_by_an_annotator(), Layer.state.is_(None))
    with store.reading() as session:
        parts = [
            project_id,
            labels_of(session, project_id),
            session.scalars(owners).all(),  # an account can take over another name's work
            _end_of(session, Event, (Event.project_id == project_id) & Event.kind.not_in(harmless)),
            *(
                _end_of(session, table, table.layer_id.in_(layers) & table.visible())
                for table in (SpanRevision, LabelRevision)
            ),
        ]
    return hashlib.sha256(repr((store.identity, parts)).encode()).hexdigest()


def _end_of(
    session: Session, log: type[Event | SpanRevision | LabelRevision], wanted: ColumnElement[bool]
) -> tuple[object, ...]:
    """After a backup is restored, counts and ids repeat. The last entry's time does not."""
    count, last = session.execute(select(func.count(), func.max(log.id)).where(wanted)).one()
    return count, last, session.scalar(select(log.created_at).where(log.id == last))
