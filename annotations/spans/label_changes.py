"""Rename, regroup or describe a label, unless people's annotations would then clash."""

from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.projects.projects import LabelSpec, check_distinct, clean_label
from annotations.schema import Document, Label, LabelChoice, LabelRevision, Layer
from annotations.spans.layers import is_current_labelling
from annotations.store import Store
from sidu_core.errors import SiduError


def _document_labelled_with_both(session: Session, label_id: int, others: list[int]) -> str | None:
    """The name of a document to which one person gave this label and one of the others."""
    return session.scalar(
        select(Document.name)
        .join(Layer)
        .join(LabelRevision, LabelRevision.layer_id == Layer.id)
        .where(
            is_current_labelling(),
            LabelRevision.choices.any(LabelChoice.label_id == label_id),
            LabelRevision.choices.any(LabelChoice.label_id.in_(others)),
        )
    )


def change_label(store: Store, label_id: int, wanted: LabelSpec) -> None:
    """Rename, regroup or describe a label. Annotations follow, since they refer to its id."""
    wanted = clean_label(wanted)
    with store.writing() as session:
        label = session.get_one(Label, label_id)
        others = list(
            session.scalars(
                select(Label).filter_by(project_id=label.project_id).where(Label.id != label_id)
            )
        )
        check_distinct([wanted.name, *(other.name for other in others)])
        if wanted.group and wanted.group != label.group:
            rivals = [other.id for other in others if other.group == wanted.group]
            if name := _document_labelled_with_both(session, label_id, rivals):
                raise SiduError(
                    f"{label.name} cannot join the group {wanted.group}: "
                    f"the document {name} has it beside another label of that group"
                )
        if (before := LabelSpec(label.name, label.group, label.description)) != wanted:
            what = f"changed the label {before.name}" + (
                f" to {wanted.name}" if wanted.name != before.name else ""
            )
            earlier = {"id": label_id, "label": asdict(before)}
            record_event(session, "label", what, label.project_id, before=earlier)
        label.name, label.group, label.description = wanted.name, wanted.group, wanted.description
