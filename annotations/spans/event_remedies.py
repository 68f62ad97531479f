"""Say what an event of the history did, and take it back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy.orm import Session

from annotations.projects import documents
from annotations.projects.projects import LabelSpec, set_guidelines
from annotations.projects.setting_history import SettingChange, setting_changes
from annotations.schema import Document, Event, Label
from annotations.spans.label_changes import change_label
from annotations.spans.label_removal import DELETION, RETIREMENT, set_retired, undelete_label
from annotations.store import Store

_BRING_BACK = "Bring back"


@dataclass(frozen=True)
class Remedy:
    title: str
    apply: Callable[[Store], None]


class ProjectEvents:
    """Reads one project's events in the light of its present state."""

    def __init__(self, session: Session, project_id: int) -> None:
        self._session = session
        self._project_id = project_id

    def what(self, event: Event) -> str:
        change = self._settings.get(event.id)
        return change.what if change else event.what

    def remedy(self, event: Event) -> Remedy | None:
        if event.before is None:
            return None
        if event.document_id:
            if not self._session.get_one(Document, event.document_id).removed_at:
                return None
            ids = [event.document_id]
            return Remedy(_BRING_BACK, partial(documents.set_removed, ids=ids, removed=False))
        if "id" in event.before:
            label = self._session.get_one(Label, event.before["id"])
            if label.is_deleted:
                undelete = Remedy(_BRING_BACK, partial(undelete_label, label_id=label.id))
                return undelete if event.kind == DELETION else None
            if event.kind == RETIREMENT and label.is_retired:
                return Remedy(
                    _BRING_BACK, partial(set_retired, label_id=label.id, is_retired=False)
                )
        change = self._settings.get(event.id)
        if change and change.remedy:
            return Remedy(change.remedy, partial(self._revert, change))
        return None

    @cached_property
    def _settings(self) -> dict[int, SettingChange]:
        return setting_changes(self._session, self._project_id)

    def _revert(self, change: SettingChange, store: Store) -> None:
        if change.label_id is None:
            seen = change.present["text"]
            set_guidelines(store, self._project_id, change.before["text"], seen=seen)
        else:
            wanted = LabelSpec(**{**change.present, **change.undone})
            change_label(store, change.label_id, wanted, seen=LabelSpec(**change.present))
