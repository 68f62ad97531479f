"""Match each of a model's labels to the project's labels that it stands for."""

from collections.abc import Sequence
from typing import TypeAlias

from annotations.projects.label_mapping import map_labels
from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.store import Store
from sidu_workbench.workspace.model_folders import ModelFolders

Matches: TypeAlias = dict[str, tuple[LabelInfo, ...]]


def project_labels(
    store: Store, project: ProjectInfo, model: str, labels: Sequence[str]
) -> Matches:
    """What each of a model's labels stands for. Those that need asking about are absent."""
    mapping = map_labels(store, project, model, labels)
    found: Matches = {name: (match,) if match else () for name, match in mapping.items()}
    made = ModelFolders(store.folder).made(model)
    for topic in made.card.labels if made else ():
        if members := tuple(label for label in project.labels if label.name in topic.members):
            found[topic.name] = members
    return found
