"""Write checked records in short transactions, hidden until the last one."""

import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.layers import ensure_layer
from annotations.people import Author, ensure_person
from annotations.projects import ProjectInfo
from annotations.store import Store, StoreUnavailableError
from annotations.tables import (
    Document,
    FrozenText,
    Import,
    LabelChoice,
    LabelRevision,
    Layer,
    SpanRevision,
    now,
)
from sidu_core.text.freezing import text_hash
from sidu_core.text.segments import count_words

_TRANSACTION_SECONDS = 0.04
_PAUSE_SECONDS = 0.005  # longer than the interval at which a waiting writer tries the lock


@dataclass
class Counts:
    documents: int = 0
    spans: int = 0
    first_document: int | None = None


def stage(
    store: Store,
    project: ProjectInfo,
    source: str,
    records: Iterator[DocumentRecord],
    remarks: Remarks,
) -> Counts:
    with _import_lock(store):
        _discard_unpublished(store)
        with store.writing() as session:
            session.add(row := Import(source=source))
        writer = _Writer(project, row.id, remarks)
        try:
            record = next(records, None)
            while record:
                with store.writing() as session:
                    deadline = time.monotonic() + _TRANSACTION_SECONDS
                    while record and time.monotonic() < deadline:
                        writer.write(session, record)
                        record = next(records, None)
                time.sleep(_PAUSE_SECONDS)
            with store.writing() as session:
                session.get_one(Import, row.id).published = True
                for document_id in writer.to_restore:
                    session.get_one(Document, document_id).removed_at = None
        except BaseException:
            with suppress(StoreUnavailableError):  # it stays hidden, and goes the next time
                _discard_unpublished(store)
            raise
    return writer.counts


def discard_abandoned_imports(store: Store) -> None:
    """Clear away what a killed import left hidden."""
    with suppress(Timeout), _import_lock(store).acquire(blocking=False):
        _discard_unpublished(store)


def _import_lock(store: Store) -> FileLock:
    return FileLock(store.folder / "import.lock")


def _discard_unpublished(store: Store) -> None:
    staging = select(Import.id).where(~Import.published)
    with store.reading() as session:
        if session.scalar(staging) is None:
            return
    with store.writing() as session:
        documents = select(Document.id).where(Document.import_id.in_(staging))
        for statement in (
            delete(SpanRevision).where(SpanRevision.import_id.in_(staging)),
            delete(LabelRevision).where(LabelRevision.import_id.in_(staging)),
            delete(Layer).where(Layer.document_id.in_(documents)),
            delete(Document).where(Document.import_id.in_(staging)),
            delete(FrozenText).where(~exists().where(Document.text_hash == FrozenText.hash)),
            delete(Import).where(~Import.published),
        ):
            session.execute(statement, execution_options={"synchronize_session": False})


@dataclass
class _Writer:
    project: ProjectInfo
    import_id: int
    remarks: Remarks
    counts: Counts = field(default_factory=Counts)
    to_restore: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._label_ids = {label.name: label.id for label in self.project.labels}
        self._person_ids: dict[Author, int] = {}

    def write(self, session: Session, record: DocumentRecord) -> None:
        document = self._document(session, record)
        self.counts.first_document = self.counts.first_document or document.id
        for author in dict.fromkeys([*record.labels, *(span.author for span in record.spans)]):
            if author not in self._person_ids:
                self._person_ids[author] = ensure_person(session, author).id
            layer = ensure_layer(session, document.id, self._person_ids[author])
            self._write_spans(session, layer, record, author)
            if author in record.labels:
                self._write_labels(session, layer, record, author)

    def _document(self, session: Session, record: DocumentRecord) -> Document:
        digest = text_hash(record.text)
        twins = session.scalars(select(Document).filter_by(text_hash=digest)).all()
        here = [twin for twin in twins if twin.project_id == self.project.id]
        if same := next((twin for twin in here if twin.name == record.name), None):
            what = "Removed documents restored" if same.removed_at else "Documents already there"
            self.remarks.add(f"{what}; only new annotations were added", record.name)
            self.to_restore += [same.id] if same.removed_at else []
            return same
        if here:
            self.remarks.add("Documents with the same text as another", record.name)
        if not twins:
            words = count_words(record.text)
            session.execute(
                insert(FrozenText), {"hash": digest, "content": record.text, "word_count": words}
            )
        document = Document(
            project_id=self.project.id,
            text_hash=digest,
            name=record.name,
            split=record.split,
            extra=record.extra,
            import_id=self.import_id,
        )
        session.add(document)
        session.flush()
        self.counts.documents += 1
        return document

    def _write_spans(
        self, session: Session, layer: Layer, record: DocumentRecord, author: Author
    ) -> None:
        # Past states count too: importing an old export must not bring back a deleted span.
        state = (SpanRevision.start, SpanRevision.end, SpanRevision.label_id, SpanRevision.note)
        history = select(SpanRevision.span, *state).filter_by(layer_id=layer.id).distinct()
        known = Counter(tuple(row[1:]) for row in session.execute(history))
        rows = []
        for span in (span for span in record.spans if span.author == author):
            identity = (span.start, span.end, self._label_ids[span.label], span.note)
            if known[identity]:
                known[identity] -= 1
                self.remarks.add("Spans that their author already has, or had", record.name)
            else:
                rows.append(self._span_row(span, layer))
        if rows:
            session.execute(insert(SpanRevision), rows)
            self.counts.spans += len(rows)

    def _span_row(self, span: SpanRecord, layer: Layer) -> dict[str, Any]:
        return self._first_revision(layer) | {
            "span": uuid.uuid4().hex,
            "start": span.start,
            "end": span.end,
            "label_id": self._label_ids[span.label],
            "note": span.note,
            "saw_heatmap": span.saw_heatmap,
            "created_at": span.saved_at or now(),
        }

    def _write_labels(
        self, session: Session, layer: Layer, record: DocumentRecord, author: Author
    ) -> None:
        ids = {self._label_ids[name] for name in record.labels[author]}
        history = select(LabelRevision).filter_by(layer_id=layer.id)
        last = session.scalar(history.order_by(LabelRevision.number.desc()))
        if last is None:
            choices = [LabelChoice(label_id=label_id) for label_id in ids]
            session.add(LabelRevision(**self._first_revision(layer), choices=choices))
        elif {choice.label_id for choice in last.choices} != ids:
            self.remarks.add(
                "Labels not imported because their author has labelled the document differently",
                record.origin,
            )

    def _first_revision(self, layer: Layer) -> dict[str, Any]:
        return {
            "operation": uuid.uuid4().hex,
            "layer_id": layer.id,
            "number": 1,
            "import_id": self.import_id,
        }
