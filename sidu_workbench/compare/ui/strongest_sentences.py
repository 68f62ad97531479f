"""Show every predicted label beside the sentence that speaks most for it."""

from html import escape
from textwrap import shorten

import streamlit as st

from annotations.projects.documents import DocumentInfo, get_text
from annotations.projects.originals import Layout, layout_of
from sidu_core.explanation import Prediction
from sidu_core.outline.outline import outline_of
from sidu_core.outline.quoting import Place, Quoting
from sidu_workbench.inference.confidence import figure
from sidu_workbench.phrases import count
from sidu_workbench.ui import view
from sidu_workbench.workspace.location import app_model_folders, app_store

_QUOTE_LENGTH = 280
_KEY = "findings"


def show_strongest_sentences(prediction: Prediction, document: DocumentInfo) -> None:
    if not (prediction.multi_label and prediction.strongest and prediction.predicted):
        return
    title = f"Found: {count(len(prediction.predicted), 'label')}"
    popover = st.popover(title, type="tertiary", key=_KEY, on_change="rerun")
    if not popover.open:
        return
    text = get_text(app_store(), document.text_hash)
    layout = layout_of(app_store(), document.id)
    places, quoting = prediction.strongest, Quoting(text, layout.structure)
    card = app_model_folders().card(prediction.model)
    with popover, st.container(width=680):
        for number, label in enumerate(sorted(prediction.predicted, key=places.__getitem__)):
            passage = quoting.passage(*places[label])
            facts = [
                escape(figure(card, label, prediction.probabilities[label])),
                _citation(text, layout, *passage or places[label]),
            ]
            finding, button = st.columns([7, 1], vertical_alignment="center")
            finding.html(
                f'<div class="sidu-finding"><b>{escape(label)}</b> '
                f"<small>{' · '.join(filter(None, facts))}</small>"
                f"<p>{_quote(text, quoting, passage)}</p></div>"
            )
            button.button("Show", f"finding-{number}", on_click=_show, args=(label,))


def _quote(text: str, quoting: Quoting, passage: Place | None) -> str:
    """As HTML."""
    if passage is None:
        return "<i>The model points only to a heading or to the contents list.</i>"
    parts = [*quoting.lead_ins(passage[0]), passage]
    quotes = (shorten(text[a:b], _QUOTE_LENGTH, placeholder=" …") for a, b in parts)
    return "<br>".join(map(escape, quotes))


def _citation(text: str, layout: Layout, start: int, end: int) -> str:
    """As HTML. The viewer below answers the button."""
    cited = escape(outline_of(text, layout.structure).citation_and_page(start, end))
    if not layout.original:
        return cited
    return (
        f'<button type="button" class="sidu-citation" data-cites="{start} {end}" '
        f'aria-haspopup="dialog" title="View it on the original page">{cited}</button>'
    )


def _show(label: str) -> None:
    view.put("label", label)
    st.session_state[_KEY] = False
