"""Projects and their labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.projects.conflicts import edited_fields
from annotations.projects.events import record_event
from annotations.projects.names import clean_name
from annotations.schema import Evidence as Evidence
from annotations.schema import Label, Project
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.models.card import CUES, entries

MAX_GUIDELINES_LENGTH = 50_000


class LabelGoneError(SiduError):
    pass


@dataclass(frozen=True)
class LabelSpec:
    name: str
    group: str | None = None
    description: str = ""
    examples: str = ""
    counter_examples: str = ""
    keywords: str = ""
    sections: str = ""

    @property
    def cues(self) -> dict[str, str]:
        """What a taught model starts from, beside the description. Each has an entry per line."""
        return {name: getattr(self, name) for name in CUES}


@dataclass(frozen=True, kw_only=True)
class LabelInfo(LabelSpec):
    id: int
    is_retired: bool = False  # its annotations stay, but it is not offered for new ones


@dataclass(frozen=True)
class ProjectInfo:
    id: int
    name: str
    labels: tuple[LabelInfo, ...]
    evidence: Evidence | None = None
    guidelines: str = ""
    annotators_per_document: int = 2
    self_service: bool = True  # annotators may take documents that lack one


def list_projects(store: Store) -> list[ProjectInfo]:
    with store.reading() as session:
        return [describe(session, row) for row in session.scalars(select(Project).order_by("id"))]


def get_project(store: Store, project_id: int) -> ProjectInfo:
    with store.reading() as session:
        return describe(session, session.get_one(Project, project_id))


def find_project(store: Store, name: str) -> ProjectInfo | None:
    name = clean_name(name, "project")
    return next((project for project in list_projects(store) if project.name == name), None)


def create_project(store: Store, name: str, labels: Sequence[LabelSpec] = ()) -> ProjectInfo:
    name = clean_name(name, "project")
    with store.writing() as session:
        if session.scalar(select(Project).filter_by(name=name)):
            raise SiduError(f"a project named {name} already exists")
        return describe(session, _create(session, name, labels))


def add_labels(store: Store, project_id: int, labels: Sequence[LabelSpec]) -> ProjectInfo:
    with store.writing() as session:
        project = session.get_one(Project, project_id)
        _extend(session, project, labels)
        return describe(session, project)


def ensure_project(
    store: Store, name: str, lacking: Callable[[Sequence[LabelInfo]], list[LabelSpec]]
) -> tuple[ProjectInfo, list[LabelSpec]]:
    """The project, made if need be, and the labels that were added to it.

    `lacking` picks those from the labels that it has, while nobody else can add any.
    """
    name = clean_name(name, "project")
    with store.writing() as session:
        project = session.scalar(select(Project).filter_by(name=name))
        labels = lacking(labels_of(session, project.id) if project else ())
        if project is None:
            project = _create(session, name, labels)
        elif labels:
            _extend(session, project, labels)
        return describe(session, project), labels


def set_evidence(store: Store, project_id: int, evidence: Evidence | None) -> None:
    with store.writing() as session:
        session.get_one(Project, project_id).evidence = evidence
        what = f"set the kind of evidence to {evidence or 'not said'}"
        record_event(session, "project", what, project_id)


def set_guidelines(store: Store, project_id: int, text: str, *, seen: str | None = None) -> None:
    """With `seen`, the text that the edit began from, it refuses to overwrite a newer one."""
    if len(text) > MAX_GUIDELINES_LENGTH:
        raise SiduError(f"the guidelines are longer than {MAX_GUIDELINES_LENGTH:,} characters")
    with store.writing() as session:
        project = session.get_one(Project, project_id)
        before = {"text": project.guidelines}
        if edited_fields(
            before if seen is None else {"text": seen}, {"text": text.strip()}, before
        ):
            project.guidelines = text.strip()
            record_event(session, "guidelines", "changed the guidelines", project_id, before=before)


def set_queue(
    store: Store,
    project_id: int,
    annotators: int | None = None,
    *,
    self_service: bool | None = None,
) -> None:
    """What is not given stays as it is."""
    with store.writing() as session:
        project = session.get_one(Project, project_id)
        if annotators is not None:
            project.annotators_per_document = annotators
        if self_service is not None:
            project.self_service = self_service
        how = "who may take them" if project.self_service else "as assigned"
        what = f"set the annotators per document to {project.annotators_per_document}, {how}"
        record_event(session, "project", what, project_id)


def describe(session: Session, project: Project) -> ProjectInfo:
    return ProjectInfo(
        project.id,
        project.name,
        labels_of(session, project.id),
        project.evidence,
        project.guidelines,
        project.annotators_per_document,
        project.self_service,
    )


def labels_of(session: Session, project_id: int) -> tuple[LabelInfo, ...]:
    columns = select(*(getattr(Label, field.name) for field in fields(LabelInfo)))
    own = columns.filter_by(project_id=project_id, is_deleted=False)
    return tuple(LabelInfo(**row._asdict()) for row in session.execute(own.order_by(Label.id)))


def get_label(session: Session, label_id: int) -> Label:
    label = session.get(Label, label_id)
    if label is None or label.is_deleted:
        raise LabelGoneError(f"the label {label.name if label else label_id} was merged or deleted")
    return label


def check_exclusive(chosen: Iterable[LabelSpec]) -> None:
    members = defaultdict(list)
    for label in chosen:
        members[label.group].append(label.name)
    for group, names in members.items():
        if group and len(names) > 1:
            raise SiduError(
                f"the labels {' and '.join(sorted(names))} exclude each other (group {group})"
            )


def _create(session: Session, name: str, labels: Sequence[LabelSpec]) -> Project:
    project = Project(name=name)
    session.add(project)
    session.flush()
    _add_labels(session, project, labels)
    record_event(session, "project", "created the project", project.id)
    return project


def _extend(session: Session, project: Project, labels: Sequence[LabelSpec]) -> None:
    _add_labels(session, project, labels)
    names = ", ".join(label.name for label in labels)
    record_event(session, "label", f"added the labels {names}", project.id)


def _add_labels(session: Session, project: Project, labels: Sequence[LabelSpec]) -> None:
    new = [clean_label(label) for label in labels]
    check_distinct([label.name for label in (*describe(session, project).labels, *new)])
    session.add_all(Label(project_id=project.id, **asdict(spec)) for spec in new)


def clean_label(label: LabelSpec) -> LabelSpec:
    group = clean_name(label.group, "group") if label.group and label.group.strip() else None
    cues = {name: "\n".join(entries(text)) for name, text in label.cues.items()}
    return LabelSpec(clean_name(label.name, "label"), group, label.description.strip(), **cues)


def check_distinct(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise SiduError(f"the label {name} would exist twice")
