"""What a project teaches: its model's name, labels and encoder, and how far the work has got."""

import re
from collections.abc import Sequence
from itertools import count

from pydantic import Field

from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.models.card import ModelLabel, Record
from sidu_core.models.sources import BUILT_IN
from sidu_core.training.presets import ENTAILMENT_MODEL
from sidu_workbench.workspace.model_folders import ModelFolders
from sidu_workbench.workspace.model_versions import is_kept_version, version_name

HINT_SECONDS = 180


class Course(Record):
    """The user's choices. A project has one, so that its labels and its model are one thing."""

    model: str
    base: str = ""  # the encoder; empty follows the documents' language
    label_ids: tuple[int, ...] = ()  # empty stands for all, also those that are added later
    hint_seconds: int = HINT_SECONDS  # for the entailment model; 0 does without it
    entailment_model: str = ENTAILMENT_MODEL

    def labels(self, project: ProjectInfo) -> list[LabelInfo]:
        chosen = (x for x in project.labels if not self.label_ids or x.id in self.label_ids)
        return [label for label in chosen if not label.is_retired]


class Preparation(Record):
    """What the work so far has found out, for a web process that loads no encoder."""

    chosen_base: str  # the course's, at that time
    base: str
    chosen_for: str  # a digest of the texts and descriptions whose language decided
    cache: str  # the name of its folder of encoded texts
    unreadable: dict[str, str] = Field(default={})  # the cause, by the text's hash
    hinted: tuple[str, ...] = ()  # the statements that the entailment model has had its turn on
    hint_note: str = ""  # why there are no hints
    learnt: str = ""  # the state of the project that the saved model stands for


def course_of(store: Store, project_id: int) -> Course | None:
    stored = store.setting(f"course of project {project_id}")
    return Course.model_validate_json(stored) if stored else None


def save_course(store: Store, project: ProjectInfo, course: Course) -> None:
    if not course.labels(project):
        raise SiduError(f"{project.name} has no labels to teach yet")
    name = check_name(ModelFolders(store.folder), project, course.model)
    named = course.model_copy(update={"model": name})
    store.save_setting(f"course of project {project.id}", named.model_dump_json())


def version_taught(store: Store, project_id: int) -> str:
    """What an answer notes as the model that it is about. Empty before the first is saved."""
    course, folders = course_of(store, project_id), ModelFolders(store.folder)
    weights = folders.weights(course.model) if course and course.model in folders.names() else None
    return version_name(course.model, weights) if course and weights else ""


def check_name(folders: ModelFolders, project: ProjectInfo, name: str) -> str:
    """Refuses a name whose model is not this project's to overwrite."""
    name = folders.folder_for(name).name
    made = folders.made(name) if name in folders.names() else None
    if made and (made.card.kind, made.card.project) != ("taught", project.name):
        raise SiduError(
            f"there is a model named {name} already, which was not taught in {project.name}; "
            "choose another name"
        )
    if made and is_kept_version(name, folders.weights(name) or ""):
        raise SiduError(f"{name} is a version that a study has kept, and cannot be taught")
    return name


def free_model_name(folders: ModelFolders, project: ProjectInfo) -> str:
    stem = " ".join(re.sub(r"[^\w-]+", " ", project.name)[:40].split()) or "My labels"
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if name not in (*BUILT_IN, *folders.names()))


def preparation_of(store: Store, project_id: int, course: Course) -> Preparation | None:
    stored = store.setting(f"preparation of project {project_id}")
    found = Preparation.model_validate_json(stored) if stored else None
    return found if found and course.base in (found.chosen_base, found.base) else None


def save_preparation(store: Store, project_id: int, preparation: Preparation) -> None:
    store.save_setting(f"preparation of project {project_id}", preparation.model_dump_json())


def allow_more_hints(store: Store, project_id: int, course: Course) -> None:
    """The entailment model gets another turn, on what it has not judged yet."""
    if preparation := preparation_of(store, project_id, course):
        save_preparation(store, project_id, preparation.model_copy(update={"hinted": ()}))


def as_model_label(label: LabelInfo) -> ModelLabel:
    about = {"name": label.name, "description": label.description, "group": label.group}
    return ModelLabel.model_validate(about | label.cues)


def rivals_of(label: LabelInfo, labels: Sequence[LabelInfo]) -> list[LabelInfo]:
    return [x for x in labels if label.group and x.group == label.group and x.id != label.id]


def statement_of(label: LabelInfo) -> str:
    """What the entailment model is asked about each passage."""
    return next(iter(label.description.splitlines()), "") or label.name
