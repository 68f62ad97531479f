"""Decide what one user may see and change of one document, which keeps annotation blind."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, aliased

from annotations.projects.rights import NotAllowedError, Right, User
from annotations.schema import Document, Layer
from annotations.spans.layers import OPEN, SKIPPED, SUBMITTED, WITHDRAWN, LayerState, is_by
from annotations.store import Store


@dataclass(frozen=True)
class Access:
    user: User
    document_id: int
    project_id: int
    text_hash: str
    state: str | None  # of the user's own layer
    is_blind: bool

    def require_sight(self) -> None:
        if self.is_blind:
            raise NotAllowedError(
                "model output and others' work stay hidden until you have submitted this document"
            )

    def visible(self, layers: Sequence[LayerState]) -> list[LayerState]:
        return visible_layers(self.user, self.project_id, layers, is_blind=self.is_blind)


def access_to(store: Store, user: User, document_id: int) -> Access:
    with store.reading() as session:
        return find_access(session, user, document_id)


def find_access(session: Session, user: User, document_id: int, *, saving: bool = False) -> Access:
    """A draft that was under way when its document was removed or withdrawn is still saved."""
    columns = select(Document.project_id, Document.text_hash, Document.removed_at)
    found = session.execute(columns.filter_by(id=document_id).where(Document.visible())).first()
    own = session.execute(
        select(Layer.state).filter_by(document_id=document_id).where(is_by(user.author))
    ).first()
    if found is None or not user.may(Right.OPEN, found.project_id):
        raise NotAllowedError("the document does not exist, or is not open to you")
    if not (
        user.may(Right.SEE_ALL, found.project_id) or (own and (saving or own.state != WITHDRAWN))
    ):
        raise NotAllowedError("this document is not assigned to you")
    if found.removed_at and not (saving or user.may(Right.REVIEW, found.project_id)):
        raise NotAllowedError("this document was removed")
    state = own.state if own else None
    unfinished = texts_at_work(session, user, found.project_id, [found.text_hash])
    blind = is_blind(user, found.project_id, state, found.text_hash in unfinished)
    return Access(user, document_id, found.project_id, found.text_hash, state, blind)


def open_to(user: User, project_id: int) -> list[ColumnElement[bool]]:
    """Conditions on a project's documents."""
    user.require(Right.OPEN, project_id)
    if user.may(Right.SEE_ALL, project_id):
        return []
    own = select(Layer.document_id).where(
        is_by(user.author), Layer.state.is_distinct_from(WITHDRAWN)
    )
    return [Document.id.in_(own)]


def texts_at_work(
    session: Session, user: User, project_id: int, hashes: Collection[str]
) -> set[str]:
    """Those that the user has yet to submit somewhere, since a twin would give them away."""
    if user.may(Right.REVIEW, project_id):
        return set()
    alike = select(Document.text_hash).where(Document.text_hash.in_(hashes))
    return set(session.scalars(alike.where(is_at_work(user))))


def is_at_work(user: User) -> ColumnElement[bool]:
    """A skipped document counts, since its annotator can take it up again."""
    twin, own = aliased(Document), select(Layer.id).where(is_by(user.author))
    theirs = own.join(twin, Layer.document_id == twin.id).where(twin.removed_at.is_(None))
    same = twin.text_hash == Document.text_hash
    return theirs.where(same, Layer.state.in_((OPEN, SKIPPED))).correlate(Document).exists()


def is_blind(user: User, project_id: int, state: str | None, is_at_work: bool) -> bool:
    return is_at_work or not (user.may(Right.SEE_ALL, project_id) or state == SUBMITTED)


def visible_layers(
    user: User, project_id: int, layers: Sequence[LayerState], *, is_blind: bool
) -> list[LayerState]:
    """Work in progress is for its author and the reviewers."""
    if user.may(Right.REVIEW, project_id):
        return list(layers)
    return [x for x in layers if x.author == user.author or (x.is_finished and not is_blind)]
