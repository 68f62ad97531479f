"""Save a person's edits: once each, and never over a change that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotations.layers import ensure_layer
from annotations.people import Author, ensure_person, has_seen_heatmap
from annotations.projects import LabelInfo, check_exclusive, describe
from annotations.store import Store
from annotations.tables import (
    Document,
    FrozenText,
    LabelChoice,
    LabelRevision,
    Layer,
    Project,
    Revision,
    SpanRevision,
)
from sidu_core.errors import SiduError, describe_invalid

MAX_NOTE_LENGTH = 10_000
_Id = Annotated[str, Field(min_length=1, max_length=64)]


class _Operation(BaseModel):
    id: _Id
    document: int = Field(ge=0, lt=2**31)
    base: _Id | None = None  # the operation that this one builds on


class SpanOperation(_Operation):
    """The span's whole new state, so that creating, changing and undoing are one thing."""

    kind: Literal["span"]
    span: _Id
    start: int = Field(ge=0)
    end: int
    quote: str
    label: int
    note: str = Field(default="", max_length=MAX_NOTE_LENGTH)
    deleted: bool = False


class LabelsOperation(_Operation):
    kind: Literal["labels"]
    labels: list[int]


_OPERATION: TypeAdapter[SpanOperation | LabelsOperation] = TypeAdapter(
    Annotated[SpanOperation | LabelsOperation, Field(discriminator="kind")]
)


class StaleError(SiduError):
    def __init__(self, current: str | None) -> None:
        super().__init__("it was changed in another tab or window")
        self.current = current


@dataclass(frozen=True)
class Outcome:
    status: Literal["saved", "stale", "refused"]
    reason: str = ""
    current: str | None = None  # what a stale operation must build on to be accepted


def apply_operations(store: Store, author: Author, operations: Sequence[Any]) -> list[Outcome]:
    """An outcome per operation, returned only after the commit. Refusing one harms no other."""
    with store.writing() as session:
        return [_outcome(session, author, operation) for operation in operations]


def _outcome(session: Session, author: Author, raw: Any) -> Outcome:
    try:
        _apply(session, author, _OPERATION.validate_python(raw))
    except ValidationError as error:
        return Outcome("refused", describe_invalid(error))
    except StaleError as error:
        return Outcome("stale", str(error), error.current)
    except SiduError as error:
        return Outcome("refused", str(error))
    return Outcome("saved")


def _apply(session: Session, author: Author, operation: SpanOperation | LabelsOperation) -> None:
    """Adds the revision last, so that a refusal leaves nothing to roll back."""
    table = SpanRevision if operation.kind == "span" else LabelRevision
    if session.scalar(select(table.id).filter_by(operation=operation.id)):
        return
    document = session.scalar(
        select(Document).where(Document.id == operation.document, Document.visible())
    )
    if document is None:
        raise SiduError("the document does not exist")
    labels = describe(session, session.get_one(Project, document.project_id)).labels
    layer = ensure_layer(session, document.id, ensure_person(session, author).id)
    revision: Revision
    if operation.kind == "span":
        _find_labels(labels, [operation.label])
        revision = _span_revision(session, author, operation, document, layer)
    else:
        chosen = _find_labels(labels, operation.labels)
        check_exclusive(chosen)
        revision = _label_revision(session, operation, chosen, layer)
    revision.operation, revision.layer_id = operation.id, layer.id
    session.add(revision)


def _span_revision(
    session: Session, author: Author, operation: SpanOperation, document: Document, layer: Layer
) -> SpanRevision:
    text = session.get_one(FrozenText, document.text_hash).content
    start, end = operation.start, operation.end
    if not start < end <= len(text) or text[start:end] != operation.quote:
        raise SiduError(f"characters {start} to {end} of the document are not the selected text")
    if not operation.quote.strip():
        raise SiduError("the selection holds only whitespace")
    last = session.scalar(
        select(SpanRevision).filter_by(span=operation.span).order_by(SpanRevision.number.desc())
    )
    if last and last.layer_id != layer.id:
        raise SiduError("the span belongs to someone else")
    # A heatmap can bias where a span lies and what it is called, but not a note about it.
    if last and (last.start, last.end, last.label_id) == (start, end, operation.label):
        saw_heatmap = last.saw_heatmap
    else:
        saw_heatmap = has_seen_heatmap(session, author, document.text_hash)
    return SpanRevision(
        span=operation.span,
        number=_next_number(last, operation),
        start=start,
        end=end,
        label_id=operation.label,
        note=operation.note,
        deleted=operation.deleted,
        saw_heatmap=saw_heatmap,
    )


def _label_revision(
    session: Session, operation: LabelsOperation, chosen: list[LabelInfo], layer: Layer
) -> LabelRevision:
    # An import never replaces its author's own labels, so what it has staged here gives way.
    session.execute(
        delete(LabelRevision).filter_by(layer_id=layer.id).where(~LabelRevision.visible())
    )
    history = select(LabelRevision).filter_by(layer_id=layer.id)
    last = session.scalar(history.order_by(LabelRevision.number.desc()))
    choices = [LabelChoice(label_id=label.id) for label in chosen]
    return LabelRevision(number=_next_number(last, operation), choices=choices)


def _next_number(last: Revision | None, operation: _Operation) -> int:
    current = last.operation if last else None
    if operation.base != current:
        raise StaleError(current)
    return last.number + 1 if last else 1


def _find_labels(labels: Sequence[LabelInfo], ids: Sequence[int]) -> list[LabelInfo]:
    found = [label for label in labels if label.id in ids]
    if len(found) != len(set(ids)):
        raise SiduError("the label is not one of this project's")
    return found
