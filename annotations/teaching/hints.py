"""Store an entailment model's judgements. They are model-labelled, and apart from all answers."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import select

from annotations import schema
from annotations.projects.documents import in_project
from annotations.store import Store
from sidu_core.teaching.lessons import Hint, Place


def read_hints(store: Store, project_id: int, statement: str) -> tuple[Hint, ...]:
    """They belong to a statement, so that a changed description starts without any."""
    row = schema.Hint
    texts = select(schema.Document.text_hash).where(in_project(project_id))
    query = select(row.text_hash, row.start, row.end, row.probability)
    query = query.where(row.statement == _digest(statement), row.text_hash.in_(texts))
    with store.reading() as session:
        rows = session.execute(query.order_by(row.text_hash, row.start, row.end))
        return tuple(Hint(Place(x.text_hash, x.start, x.end), x.probability) for x in rows)


def save_hints(store: Store, statement: str, model: str, hints: Sequence[Hint]) -> None:
    with store.writing() as session:
        for place, probability in hints:
            if session.get(schema.FrozenText, place.text_hash):  # it may have been purged since
                about = {
                    "statement": _digest(statement),
                    "probability": probability,
                    "model": model,
                }
                session.merge(schema.Hint(**place._asdict(), **about))


def _digest(statement: str) -> str:
    return hashlib.sha256(statement.encode()).hexdigest()[:32]
