"""Carry out `sidu screen`, and print each document's findings as soon as they are known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from annotations.exchange.formats.common.json_lines import json_line
from annotations.projects.documents import all_documents
from annotations.projects.projects import ProjectInfo
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError
from sidu_core.explanation import find_label
from sidu_core.models.card import Card
from sidu_workbench.inference.caveats import about_unchecked
from sidu_workbench.inference.confidence import in_words
from sidu_workbench.inference.label_matching import project_labels
from sidu_workbench.phrases import count
from sidu_workbench.screening.cells import Cell, screen_document
from sidu_workbench.terminal.messages import progress_bar, say, warning_about
from sidu_workbench.workspace.model_folders import ModelFolders

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier

_QUOTED = 200


def screen_project(
    store: Store,
    project: ProjectInfo,
    model: str,
    classifier: Classifier,
    label_names: Sequence[str],
    *,
    as_json: bool,
) -> None:
    """A document on which the model fails is named, and holds up no other."""
    wanted = (find_label(model, classifier.labels, name) for name in label_names)
    labels = list(dict.fromkeys(wanted)) or list(classifier.labels)
    matches = project_labels(store, project, model, classifier.labels)
    card = ModelFolders(store.folder).card(model)
    say(*about_unchecked(card))
    documents, failed = all_documents(store, project.id), 0
    if not documents:
        say(f"{project.name} has no documents.")
    for number, document in enumerate(documents, 1):
        try:
            with progress_bar(f"{number} of {len(documents)}: {document.name}") as progress:
                cells = screen_document(store, document, classifier, labels, matches, progress)
        except StoreUnavailableError:
            raise
        except SiduError as error:
            warning_about(document.name)(str(error))
            failed += 1
            continue
        lines = [json_line(x._asdict()) for x in cells] if as_json else _readable(cells, card)
        print(*lines, sep="\n", flush=True)
    if failed:
        raise SiduError(f"the model failed on {count(failed, 'document')}, named above")


def _readable(cells: Sequence[Cell], card: Card | None) -> Iterator[str]:
    yield cells[0].document
    found = [cell for cell in cells if cell.predicted or cell.verdict == "accepted"]
    for cell in found:
        sureness = cell.verdict or in_words(card, cell.label, cell.probability)
        place = [cell.citation, f"p. {cell.page}" if cell.page else ""]
        yield "  " + " · ".join(filter(None, [f"{cell.label}: {sureness}", *place]))
        yield f"    {shorten(cell.quote, _QUOTED, placeholder=' …')}"
    if not found:
        yield "  Nothing found."
