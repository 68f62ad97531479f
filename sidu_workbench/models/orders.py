"""An order for a model, from the Models page or from `sidu train`, and carrying it out."""

import re
import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from annotations.projects.documents import get_text
from annotations.projects.names import clean_name
from annotations.projects.projects import ProjectInfo
from annotations.spans.training_data import Selection, Targets, project_dataset
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.models.card import Card, Kind, ModelLabel, Record
from sidu_core.models.settings import Settings
from sidu_core.training import estimates
from sidu_core.training.dataset import Dataset, prepare
from sidu_core.training.presets import FineTuning
from sidu_core.training.run import Run, public_name
from sidu_core.training.saving import Destination
from sidu_core.training.status import Reporter, Watch
from sidu_workbench.workspace.model_folders import ModelFolders
from sidu_workbench.workspace.model_sharing import sync_models

_AFTER_THE_NAME = re.compile(r"(?<!\d):|:(?!\d)")  # not the colon in ISO 9001:2015


class ModelOrder(Record):
    kind: Kind
    base: str
    folder: Path
    replace: bool = False
    selection: Selection = Selection()
    spans: bool = False
    options: FineTuning = FineTuning()
    settings: Settings = Settings()
    device: str = "auto"
    seed: int = 0

    @property
    def destination(self) -> Destination:
        return Destination(self.folder, self.replace)

    def dataset(self, store: Store, project: ProjectInfo) -> Dataset:
        if self.kind != "described":
            return prepare(project_dataset(store, project, self.selection), self.seed)
        targets = Targets(project, self.selection)
        return labels_alone(targets.labels, multi_label=targets.multi_label)

    def estimate_seconds(self, folders: ModelFolders, dataset: Dataset, *, on_cpu: bool) -> float:
        base = folders.source(self.base)
        if self.kind == "finetune":
            return estimates.fine_tuning_seconds(
                dataset, base, self.options, self.settings, on_cpu=on_cpu
            )
        return estimates.passage_seconds(dataset, base, folders.embeddings, on_cpu=on_cpu)


def parse_descriptions(lines: Iterable[str]) -> tuple[ModelLabel, ...]:
    """`Name: a sentence or an example`. A name that comes again gains another example."""
    described: dict[str, list[str]] = {}
    for line in filter(str.strip, lines):
        name, *description = _AFTER_THE_NAME.split(line, maxsplit=1)
        described.setdefault(clean_name(name, "label"), []).extend(map(str.strip, description))
    if not described:
        raise SiduError("no label is described; write one on each line, as Name: a sentence")
    return tuple(
        ModelLabel(name=name, description="\n".join(filter(None, descriptions)))
        for name, descriptions in described.items()
    )


def labels_alone(labels: tuple[ModelLabel, ...], *, multi_label: bool) -> Dataset:
    return Dataset(project="", labels=labels, multi_label=multi_label, examples=())


def carry_out(store: Store, order: ModelOrder, dataset: Dataset, work: Path, watch: Watch) -> Card:
    with ModelFolders(store.folder).finding(order.base):
        card = _make(store, order, dataset, work, watch)
    sync_models(store)
    return card


def _make(store: Store, order: ModelOrder, dataset: Dataset, work: Path, watch: Watch) -> Card:
    folders = ModelFolders(store.folder)
    run = Run(
        dataset=dataset,
        read_text=partial(get_text, store),
        base=folders.source(order.base),
        destination=order.destination,
        report=Reporter(watch),
        device=order.device,
        seed=order.seed,
        command=_command(order, dataset),
    )
    if order.kind == "described":
        from sidu_core.training.describing import describe

        return describe(run)
    if order.kind == "passages":
        from sidu_core.training.passage_training import train_passages

        return train_passages(run, folders.embeddings, with_spans=order.spans)
    from sidu_core.training.fine_tuning import fine_tune

    return fine_tune(run, order.options, order.settings, work)


def _command(order: ModelOrder, dataset: Dataset) -> str:
    """The command line that gives the same order."""
    words = ["sidu", "train", *(["--project", dataset.project] if dataset.project else [])]
    words += ["--kind", order.kind, "--base", public_name(order.base)]
    flags: list[tuple[str, object]] = [("seed", order.seed), ("spans", order.spans)]
    if order.kind == "described":
        for label in dataset.labels:
            lines = label.description.splitlines()
            flags += [("describe", f"{label.name}: {line}") for line in lines]
            flags += [("describe", label.name)] if not lines else []
        flags.append(("exclusive", not dataset.multi_label))
    else:
        selection = order.selection
        flags += [("label", name) for name in selection.labels]
        flags += [("merge", f"{name}={topic}") for name, topic in selection.topics.items()]
        flags.append(("model-labelled", selection.model_labelled))
        flags.append(("unlabelled", selection.unlabelled != "auto" and selection.unlabelled))
    if order.kind == "finetune":
        flags += order.settings.model_dump(exclude_defaults=True, exclude={"seed"}).items()
        usual, chosen = FineTuning().as_text(), order.options.as_text()
        flags += [("option", f"{k}={value}") for k, value in chosen.items() if value != usual[k]]
    for name, value in flags:
        if value:
            words += [f"--{name.replace('_', '-')}", *([str(value)] if value is not True else [])]
    return shlex.join([*words, "--out", order.folder.name])
