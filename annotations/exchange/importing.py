"""Import records into a project, all or nothing.

Every record is read and checked before the first write. Rows are then staged in short
transactions, so that people can go on saving, and one last transaction makes them visible.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from tempfile import TemporaryFile
from typing import IO

from annotations import projects
from annotations.exchange.batch_writer import Counts
from annotations.exchange.records import DocumentRecord, Remarks, Source
from annotations.exchange.staging import stage
from annotations.projects import LabelSpec, ProjectInfo, check_exclusive
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.text.files import naming

_INFERRED_GROUP = "Class"
_GROUPS_LISTED = 5


@dataclass(frozen=True)
class ImportReport:
    project: ProjectInfo
    counts: Counts
    remarks: list[str]

    def summary(self) -> str:
        documents, spans = self.counts.documents, self.counts.spans
        return (
            f"Imported {documents:,} document{'' if documents == 1 else 's'} and "
            f"{spans:,} span{'' if spans == 1 else 's'} into {self.project.name}."
        )


@dataclass
class _Survey:
    """What the labels of all records say about the project's scheme."""

    records: int = 0
    evidence: projects.Evidence | None = None
    declared: dict[str, LabelSpec] = field(default_factory=dict)
    met: set[str] = field(default_factory=set)
    combinations: dict[frozenset[str], str] = field(default_factory=dict)  # with an origin each

    def add(self, record: DocumentRecord) -> None:
        self.records += 1
        self.evidence = self.evidence or record.evidence
        self.declared |= {label.name: label for label in record.scheme}
        self.met.update(span.label for span in record.spans)
        for names in record.labels.values():
            self.met.update(names)
            self.combinations.setdefault(frozenset(names), record.origin)

    def new_labels(self, existing: Sequence[LabelSpec]) -> list[LabelSpec]:
        known = {label.name for label in existing}
        on_documents = set().union(*self.combinations) - known - set(self.declared)
        group = self._inferred_group(existing, on_documents)
        inferred = [
            LabelSpec(name, group if name in on_documents else None)
            for name in sorted(self.met - known - set(self.declared))
        ]
        new = [label for name, label in self.declared.items() if name not in known] + inferred
        scheme = {label.name: label for label in (*existing, *new)}
        for names, origin in self.combinations.items():
            with naming(origin):
                check_exclusive(scheme[name] for name in names)
        return new

    def _inferred_group(self, existing: Sequence[LabelSpec], new: set[str]) -> str | None:
        """Document labels that never meet are exclusive: of those that they stand in for, if the
        project has some of them, and otherwise of each other."""
        if any(len(names) > 1 for names in self.combinations):
            return None
        scheme = (*existing, *self.declared.values())
        groups = {label.group for label in scheme if frozenset([label.name]) in self.combinations}
        if groups or len(new) < 2:
            return groups.pop() if len(groups) == 1 else None
        taken = {label.group for label in scheme}
        names = (_INFERRED_GROUP if n == 1 else f"{_INFERRED_GROUP} {n}" for n in count(1))
        return next(name for name in names if name not in taken)


def import_sources(
    store: Store,
    project_name: str,
    source_name: str,
    sources: Sequence[Source],
    progress: Callable[[float], None] | None = None,
) -> ImportReport:
    """Creates the project and the labels that it lacks. Importing twice adds nothing."""
    project = projects.find_project(store, project_name)
    remarks, survey = Remarks(), _Survey()
    with TemporaryFile(dir=store.folder) as spool:
        for source in sources:
            for record in source(remarks):
                survey.add(record)
                pickle.dump(record, spool)
        if not survey.records:
            raise SiduError(f"{source_name}: there is no document in it")
        labels = survey.new_labels(project.labels if project else ())
        if project is None:
            project = projects.create_project(store, project_name, labels)
        elif labels:
            project = projects.add_labels(store, project.id, labels)
        records = _replay(spool, survey.records, progress)
        counts = stage(store, project, source_name, records, remarks)
    if survey.evidence and not project.evidence:
        projects.set_evidence(store, project.id, survey.evidence)
    elif survey.evidence not in (None, project.evidence):
        remarks.add("Files whose evidence_kind is not the project's, which stays", source_name)
    return ImportReport(project, counts, [*_describe_labels(labels), *remarks.lines()])


def _replay(
    spool: IO[bytes], total: int, progress: Callable[[float], None] | None
) -> Iterator[DocumentRecord]:
    spool.seek(0)
    for index in range(total):
        if progress and index % 50 == 0:
            progress(index / total)
        yield pickle.load(spool)  # written above, to a file without a name


def _describe_labels(labels: Sequence[LabelSpec]) -> Iterator[str]:
    groups = dict.fromkeys(label.group for label in labels)
    if len(groups) > _GROUPS_LISTED:
        yield f"New labels: {len(labels):,}, in {sum(map(bool, groups)):,} exclusive groups"
        return
    for group in groups:
        names = ", ".join(label.name for label in labels if label.group == group)
        yield f"New {'exclusive' if group else 'free'} labels: {names}"
