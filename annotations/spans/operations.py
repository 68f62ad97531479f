"""Save a person's edits: once each, and never over a change that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.projects.people import GOLD, ensure_person
from annotations.projects.rights import NotAllowedError, Right, User
from annotations.schema import Event, LabelRevision, Layer, SpanRevision
from annotations.spans import layer_states
from annotations.spans.access import Access, find_access
from annotations.spans.layers import OPEN, SKIPPED, SUBMITTED, WITHDRAWN, ensure_layer
from annotations.spans.revisions import SpanState, StaleError, revise_labels, revise_span
from annotations.spans.verdicts import Passage, Verdict, store_verdict
from annotations.store import Store
from sidu_core.errors import SiduError, describe_invalid

MAX_NOTE_LENGTH = 10_000
_NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot hold one
_Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[^\x00 ]*$")]
_Note = Annotated[str, Field(max_length=MAX_NOTE_LENGTH, pattern=_NO_NUL)]


class _Operation(BaseModel):
    id: _Id
    document: int = Field(ge=0, lt=2**31)
    gold: bool = False  # in place of the user's own layer
    base: _Id | None = None  # the operation that this one builds on


class SpanOperation(_Operation):
    """The span's whole new state, so that creating, changing and undoing are one thing."""

    kind: Literal["span"]
    span: _Id
    start: int = Field(ge=0)
    end: int
    quote: str
    label: int
    note: _Note = ""
    deleted: bool = False
    sources: list[_Id] = Field(default=[], max_length=200)  # revisions that the gold takes up


class LabelsOperation(_Operation):
    kind: Literal["labels"]
    labels: list[int]


class WorkOperation(_Operation):
    """It travels with the edits, so that it cannot overtake one."""

    kind: Literal["work"]
    state: Literal["open", "submitted", "skipped"]
    reason: _Note = ""


class VerdictOperation(_Operation):
    """A reviewer's answer while teaching. None takes their own answer back."""

    kind: Literal["verdict"]
    label: int
    start: int = Field(ge=0)
    end: int = Field(gt=0)
    valid: bool | None
    model: str = Field(default="", max_length=200, pattern=_NO_NUL)
    guess: float | None = Field(default=None, allow_inf_nan=False)


_AnyOperation: TypeAlias = SpanOperation | LabelsOperation | WorkOperation | VerdictOperation
_OPERATION: TypeAdapter[_AnyOperation] = TypeAdapter(
    Annotated[_AnyOperation, Field(discriminator="kind")]
)
_TABLES: dict[str, type[SpanRevision | LabelRevision | Event]] = {
    "span": SpanRevision,
    "labels": LabelRevision,
    "work": Event,
    "verdict": Event,
}


@dataclass(frozen=True)
class Outcome:
    status: Literal["saved", "stale", "refused"]
    reason: str = ""
    current: str | None = None  # what a stale operation must build on to be accepted


def apply_operations(store: Store, user: User, operations: Sequence[Any]) -> list[Outcome]:
    """An outcome per operation, returned only after the commit. Refusing one harms no other."""
    with store.writing() as session:
        session.info["actor"] = user.author.name
        failed: set[tuple[int, bool]] = set()
        return [_outcome(session, user, operation, failed) for operation in operations]


def _outcome(session: Session, user: User, raw: Any, failed: set[tuple[int, bool]]) -> Outcome:
    """`failed` gathers the layers in which an edit was not saved. They are not handed in."""
    try:
        operation = _OPERATION.validate_python(raw)
    except ValidationError as error:
        return Outcome("refused", describe_invalid(error))
    layer = (operation.document, operation.gold)
    if operation.kind == "work" and operation.state != OPEN and layer in failed:
        return Outcome("refused", "an edit before it was not saved")
    try:
        _apply(session, user, operation)
    except SiduError as error:
        if operation.kind != "work":
            failed.add(layer)
        if isinstance(error, StaleError):
            return Outcome("stale", str(error), error.current)
        return Outcome("refused", str(error))
    return Outcome("saved")


def _apply(session: Session, user: User, operation: _AnyOperation) -> None:
    """Changes something only after every check, so that a refusal leaves nothing to roll back."""
    if session.scalar(select(_TABLES[operation.kind].id).filter_by(operation=operation.id)):
        return
    access = find_access(session, user, operation.document, saving=True)
    if operation.kind == "verdict":
        user.require(Right.REVIEW, access.project_id)
        passage = Passage(access.document_id, operation.start, operation.end, (operation.label,))
        verdict = Verdict(passage, operation.valid, operation.model, operation.guess, operation.id)
        store_verdict(session, user.author, verdict)
        return
    user.require(Right.REVIEW if operation.gold else Right.ANNOTATE, access.project_id)
    owner = ensure_person(session, GOLD if operation.gold else user.author)
    layer = ensure_layer(session, access.document_id, owner.id)
    if operation.kind == "work":
        _change_state(session, access, layer, operation)
        return
    if layer.state == SUBMITTED:
        done = "the gold is finished" if operation.gold else "you have submitted this document"
        raise SiduError(f"{done}, and a reviewer must reopen it first")
    if operation.kind == "labels":
        revise_labels(session, layer, user.author, operation.id, operation.base, operation.labels)
    else:
        state = SpanState(**operation.model_dump(include={*SpanState.__annotations__}))
        sources = operation.sources if operation.gold else None
        revise_span(session, layer, user.author, operation.id, operation.base, state, sources)
    if operation.gold:
        layer.state = OPEN


def _change_state(session: Session, access: Access, layer: Layer, operation: WorkOperation) -> None:
    if layer.state == operation.state:
        return
    if not access.user.may(Right.REVIEW, access.project_id):
        if layer.state == SUBMITTED:  # they may have seen their colleagues' work by now
            raise NotAllowedError(
                "you have submitted this document, and only a reviewer reopens it"
            )
        if layer.state == WITHDRAWN:
            raise NotAllowedError("this document is no longer assigned to you")
    if operation.state == SKIPPED and (operation.gold or not operation.reason.strip()):
        raise SiduError("only an annotator can skip a document, and must give a reason")
    layer_states.change_state(
        session, layer, operation.state, operation.reason.strip(), operation.id
    )
