"""Put a brief together from what the workspace holds."""

from collections.abc import Sequence
from dataclasses import replace

from annotations.projects.documents import DocumentInfo, get_text
from annotations.projects.originals import layout_of
from annotations.projects.projects import ProjectInfo
from annotations.runs import results
from annotations.spans.layers import LayerState
from annotations.spans.verdicts import verdicts_on
from annotations.store import Store
from sidu_core.explanation import Prediction
from sidu_core.models.sources import BUILT_IN
from sidu_core.training.run import public_name
from sidu_workbench.briefs.content import Brief, Evidence, Findings
from sidu_workbench.briefs.trust import trust_lines
from sidu_workbench.inference.caveats import brief_caveats
from sidu_workbench.inference.label_matching import project_labels
from sidu_workbench.workspace.model_folders import ModelFolders


def load_brief(
    store: Store,
    project: ProjectInfo,
    document: DocumentInfo,
    layers: Sequence[LayerState],
    model: str,
    prediction: Prediction,
    found: Findings,
) -> Brief:
    text = get_text(store, document.text_hash)
    explanations = {
        label: results.load_explanation(store, key, document.text_hash)
        for label, key in found.explanations.items()
    }
    bare = Brief(
        document.name,
        text,
        layout_of(store, document.id).structure,
        shown_name(model),
        prediction,
        found.findings,
        explanations,
        brief_caveats(ModelFolders(store.folder), model, document.text_hash),
    )
    return with_project(bare, store, project, model, document.id, layers)


def with_project(
    brief: Brief,
    store: Store,
    project: ProjectInfo,
    model: str,
    document_id: int | None,
    layers: Sequence[LayerState],
) -> Brief:
    """Adds the trust line and, for one of its documents, the evidence and the verdicts."""
    matches = project_labels(store, project, model, list(brief.prediction.probabilities))
    given = verdicts_on(store, document_id) if document_id else {}
    verdicts = {
        (name, start, end): verdict
        for name, labels in matches.items()
        for (label_id, start, end), verdict in given.items()
        if label_id in (label.id for label in labels)
    }
    evidence = Evidence.among(layers, matches) if document_id else Evidence()
    return replace(
        brief,
        trust=trust_lines(store, project, brief.prediction),
        evidence=evidence,
        meanings={name: own[0].description for name, own in matches.items() if len(own) == 1},
        verdicts=verdicts,
    )


def shown_name(model: str) -> str:
    """A report is passed on, and should not say where folders lie."""
    return model if model in BUILT_IN else public_name(model)
