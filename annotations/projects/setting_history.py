"""Work out what each change to a label or to the guidelines did, and how to take it back.

An event holds only the state before it. The state after it is the one before the next event on
the same thing, or else the present one.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from difflib import SequenceMatcher
from typing import Any, TypeAlias

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.projects.projects import LabelSpec
from annotations.schema import Event, Label, Project

Fields: TypeAlias = Mapping[str, Any]

_QUOTED = 160
_PIECES_LISTED = 4


@dataclass(frozen=True)
class SettingChange:
    label_id: int | None  # None for the guidelines
    before: Fields
    after: Fields
    present: Fields

    @property
    def undone(self) -> dict[str, Any]:
        """The earlier values of the fields that it changed."""
        return {x: value for x, value in self.before.items() if value != self.after[x]}

    @property
    def what(self) -> str:
        if self.label_id is None:
            return describe_guidelines_change(self.before["text"], self.after["text"])
        return describe_label_change(self.before, self.after)

    @property
    def remedy(self) -> str | None:
        """Undoing never takes a later change with it."""
        if self.undone and all(self.present[x] == self.after[x] for x in self.undone):
            return "Undo"
        is_lost = self.label_id is None and self.present != self.before
        return "Restore the earlier text" if is_lost else None


def setting_changes(session: Session, project_id: int) -> dict[int, SettingChange]:
    """By the id of their event."""
    labels = session.scalars(select(Label).filter_by(project_id=project_id))
    present: dict[int | None, Fields] = {label.id: label_fields(label) for label in labels}
    present[None] = {"text": session.scalar(select(Project.guidelines).filter_by(id=project_id))}
    events = select(Event.id, Event.before).filter_by(project_id=project_id)
    events = events.where(Event.kind.in_(("label", "guidelines")), Event.before.is_not(None))
    later, found = dict(present), {}
    for event_id, earlier in session.execute(events.order_by(Event.id.desc())):
        assert earlier
        label_id, before = earlier.get("id"), earlier.get("label", earlier)
        if label_id is not None:  # an event from before labels had cues does not list them
            before = asdict(LabelSpec(**before))
        found[event_id] = SettingChange(label_id, before, later[label_id], present[label_id])
        later[label_id] = before
    return found


def label_fields(label: Label) -> dict[str, Any]:
    return {field.name: getattr(label, field.name) for field in fields(LabelSpec)}


def describe_label_change(before: Fields, after: Fields) -> str:
    changed = [field for field in before if before[field] != after[field]]
    if changed == ["name"]:
        return f"renamed the label {before['name']} to {after['name']}"
    parts = (
        f"its {x.replace('_', '-')} from {_quoted(before[x])} to {_quoted(after[x])}"
        for x in changed
    )
    return f"changed the label {before['name']}: {'; '.join(parts)}"


def describe_guidelines_change(before: str, after: str) -> str:
    old, new = before.split(), after.split()
    pieces = []
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        gone, added = _quoted(" ".join(old[old_start:old_end])), _quoted(" ".join(new[start:end]))
        told = {"insert": f"added {added}", "delete": f"removed {gone}"}
        if kind != "equal":
            pieces.append(told.get(kind, f"replaced {gone} with {added}"))
    if len(pieces) > _PIECES_LISTED:
        pieces[_PIECES_LISTED:] = [f"and {len(pieces) - _PIECES_LISTED:,} more"]
    return f"changed the guidelines: {'; '.join(pieces) or 'only their spacing'}"


def _quoted(text: str | None) -> str:
    if not text:
        return "none"
    return f"“{text[:_QUOTED]}{'…' if len(text) > _QUOTED else ''}”"
