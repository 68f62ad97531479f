"""Keep trained models in the database, from which each host fills its own folder."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import IO

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.schema import ModelPart, SharedModel, now
from annotations.store import Store

_PART_BYTES = 2 * 1024**2
_ABANDONED_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Shared:
    version: str | None  # None: deleted
    changed_at: datetime


def list_shared(store: Store) -> dict[str, Shared]:
    with store.reading() as session:
        return {
            x.name: Shared(x.version, x.changed_at) for x in session.scalars(select(SharedModel))
        }


def upload(store: Store, name: str, version: str, packed: IO[bytes]) -> None:
    """In short transactions. Other hosts see it once all is there."""
    key = uuid.uuid4().hex
    for number, part in enumerate(iter(partial(packed.read, _PART_BYTES), b"")):
        with store.writing() as session:
            session.add(ModelPart(upload=key, number=number, content=part))
    with store.writing() as session:
        _point(session, name, version, key)


def mark_deleted(store: Store, name: str) -> None:
    with store.writing() as session:
        if store.is_shared:
            _point(session, name, None, None)
        record_event(session, "model", f"deleted the model {name}")


def download(store: Store, name: str, out: IO[bytes]) -> str | None:
    """From one snapshot. Returns its version."""
    with store.reading() as session:
        model = session.get_one(SharedModel, name)
        parts = select(ModelPart.content).filter_by(upload=model.upload).order_by(ModelPart.number)
        out.writelines(session.scalars(parts.execution_options(yield_per=4)))
        return model.version


def _point(session: Session, name: str, version: str | None, key: str | None) -> None:
    earlier = session.scalar(select(SharedModel.upload).filter_by(name=name))
    session.merge(SharedModel(name=name, version=version, upload=key, changed_at=now()))
    in_use = select(SharedModel.upload).where(SharedModel.upload.is_not(None))
    abandoned = ModelPart.upload.not_in(in_use) & (ModelPart.created_at < now() - _ABANDONED_AFTER)
    session.execute(delete(ModelPart).where((ModelPart.upload == earlier) | abandoned))
