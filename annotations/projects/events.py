"""Note who changed what, beside the revisions of spans and labels."""

from typing import Any

from sqlalchemy.orm import Session

from annotations.projects.people import Author, ensure_person
from annotations.schema import Event


def actor_id(session: Session) -> int | None:
    name = session.info.get("actor")
    return ensure_person(session, Author(name)).id if name else None


def record_event(
    session: Session,
    kind: str,
    what: str,
    project_id: int | None = None,
    document_id: int | None = None,
    *,
    operation: str | None = None,
    before: dict[str, Any] | None = None,
) -> None:
    """`what` follows the actor's name in a sentence. With `before`, it can be undone."""
    place = {"project_id": project_id, "document_id": document_id, "actor_id": actor_id(session)}
    session.add(Event(kind=kind, what=what, operation=operation, before=before, **place))
