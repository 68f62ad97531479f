"""Step through SIDU's masks."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from sidu_core.explainers import sidu
from sidu_core.explainers.sidu_trace import MaskTrace
from sidu_core.painting import Painter
from sidu_core.text.ranges import Flags, Floats, Ranges, as_ranges, merge_overlapping, project
from sidu_workbench.phrases import percent
from sidu_workbench.result_tables import Cell, Figure, Table
from sidu_workbench.ui import plotting, view
from sidu_workbench.ui.notices import notice
from sidu_workbench.ui.table_display import show_table

_TOKENS_SHOWN = 400
_BARS_SHOWN = 100
_MEANINGS = {
    "Probability": "What the model gives the label when it sees only the kept tokens.",
    "SID": "Similarity difference: 1 if the mask keeps the probability, less as it strays.",
    "Uniqueness": "How far this mask's probability lies from all the other masks', summed.",
    "Weight": "SID times uniqueness. A token's score is the mean weight of the masks, counting "
    "those that drop it as 0.",
}


def show_masks(text: str, steps: MaskTrace, label: str, sigma: float, unread: Ranges) -> None:
    masked, original = np.array(steps.masked[label]), steps.original[label]
    figures = {
        "Probability": masked,
        "SID": sidu.similarity_difference(original, masked, sigma),
        "Uniqueness": sidu.uniqueness(masked),
        "Weight": sidu.mask_weights(original, masked, sigma),
    }
    mask = _choose_mask(len(masked))
    strengths, thresholds = np.array(steps.strengths), np.array(steps.thresholds)
    kept = strengths >= thresholds[mask]
    cells = st.columns(5)
    cells[0].metric("Tokens kept", f"{kept.sum():,} of {len(kept):,}")
    for cell, (name, values) in zip(cells[1:], figures.items(), strict=True):
        shown = percent(values[mask]) if name == "Probability" else f"{values[mask]:.3f}"
        cell.metric(name, shown, help=_MEANINGS[name])
    so_far = np.where(np.arange(len(masked)) <= mask, figures["Weight"], 0.0)
    _show_text(text, steps, unread, kept, sidu.heatmap(strengths, thresholds, so_far, None), mask)
    left, right = st.columns(2)
    with left:
        plotting.show(_by_mask(masked, original, figures["Weight"], mask))
    with right:
        if steps.deaths:
            plotting.show(_barcode(np.array(steps.deaths), thresholds[mask]))
        else:
            plotting.show(_cosines(strengths, thresholds[mask]))
    rows: list[list[Cell]] = [
        [
            index + 1,
            Figure(level, 5),
            int((strengths >= level).sum()),
            *(Figure(x[index]) for x in figures.values()),
        ]
        for index, level in enumerate(thresholds)
    ]
    note = f"With every token, the probability is {original:.3f}."
    show_table(Table("All masks", ["Mask", "Threshold", "Tokens kept", *figures], rows, [note]))


def _choose_mask(count: int) -> int:
    middle = (count + 1) // 2  # the first keeps too little to see
    number = view.get_number("mask", middle, 1, count)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("Previous", disabled=number == 1, on_click=view.put, args=("mask", number - 1))
        st.button("Next", disabled=number == count, on_click=view.put, args=("mask", number + 1))
        st.slider("Mask", 1, count, **view.bound("mask", number))
    return number - 1


def _show_text(
    text: str, steps: MaskTrace, unread: Ranges, kept: Flags, scores: Floats, mask: int
) -> None:
    tokens = as_ranges(steps.tokens)
    parts = range(0, len(tokens), _TOKENS_SHOWN)
    first = view.pick("tokens", parts, 0)
    if len(parts) > 1:
        st.selectbox(
            "Part of the text",
            format_func=lambda x: f"Tokens {x + 1:,} to {min(x + _TOKENS_SHOWN, len(tokens)):,}",
            width=280,
            **view.bound_select("tokens", parts, first),
        )
    shown = slice(first, first + _TOKENS_SHOWN)
    start, end = int(tokens[first, 0]), int(tokens[shown][-1, 1])
    read = merge_overlapping(tokens)[0]
    units = np.concatenate([read, unread])
    order = np.argsort(units[:, 0], kind="stable")

    def painted(values: Floats) -> str:
        shades = np.append(project(tokens, values, read, additive=False), [np.nan] * len(unread))
        return Painter(text, units[order], shades[order]).html(start, end)

    left, right = st.columns(2)
    title = f"What mask {mask + 1} keeps, in bold" + ("; grey is not read" if len(unread) else "")
    left.html(_panel(title, painted(kept.astype(float)), "kept"))
    right.html(_panel(f"The heatmap of the masks up to {mask + 1}", painted(scores)))
    if not scores.any() and mask == len(steps.thresholds) - 1:
        notice("info", "Every mask has the weight 0, so this map is uninformative.")


def _panel(title: str, body: str, kind: str = "") -> str:
    return (
        f'<b>{title}</b><p class="sidu-step sidu-painted {kind}" dir="auto" tabindex="0" '
        f'role="region" aria-label="{title}">{body}</p>'
    )


def _by_mask(masked: Floats, original: float, weights: Floats, mask: int) -> go.Figure:
    numbers = np.arange(1, len(masked) + 1)
    figure = go.Figure()
    figure.add_bar(
        x=numbers, y=weights, name="Weight", yaxis="y2", marker_color=plotting.ORANGE, opacity=0.55
    )
    figure.add_scatter(
        x=numbers, y=masked, name="Probability", mode="lines+markers", line_color=plotting.BLUE
    )
    figure.add_hline(
        original,
        line_dash="dot",
        line_color=plotting.GREY,
        annotation_text="with every token",
        annotation_position="bottom right",
    )
    figure.add_vline(mask + 1, line_dash="dash", line_color=plotting.GREY)
    return plotting.styled(
        figure,
        "Probability and weight, by mask",
        yaxis={"title": "Probability", "range": [0, 1.03]},
        yaxis2={
            "title": "Weight",
            "overlaying": "y",
            "side": "right",
            "showgrid": False,
            "tickmode": "auto",
        },
    )


def _cosines(strengths: Floats, threshold: float) -> go.Figure:
    counts, edges = np.histogram(strengths, 40)
    figure = go.Figure(go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=plotting.BLUE))
    figure.add_vline(
        threshold, line_dash="dash", line_color=plotting.GREY, annotation_text="kept from here on"
    )
    axes: dict[str, Any] = {
        "xaxis_title": "Cosine with the model's summary of the text",
        "yaxis_title": "Tokens",
    }
    return plotting.styled(figure, "Which tokens a mask keeps", **axes)


def _barcode(deaths: Floats, epsilon: float) -> go.Figure:
    """Every component is born at the angle 0, which a logarithmic axis can only approach."""
    picked = deaths[np.unique(np.linspace(0, len(deaths) - 1, _BARS_SHOWN).astype(int))]
    floor = float(deaths[deaths > 0].min(initial=1e-3)) / 2
    ends = [*np.maximum(picked, floor).tolist(), max(2 * float(deaths[-1]), 2 * floor)]
    bars = go.Scatter(
        x=[x for end in ends for x in (floor, end, None)],
        y=[y for place in range(len(ends)) for y in (place, place, None)],
        mode="lines",
        line={"color": plotting.BLUE, "width": 1},
        hoverinfo="skip",
    )
    figure = go.Figure(bars)
    angle = max(float(-np.log(epsilon)), floor)
    figure.add_scatter(
        x=[angle] * 2, y=[0, len(ends)], mode="lines", line={"dash": "dash", "color": plotting.GREY}
    )
    sample = f", {len(ends):,} of {len(deaths) + 1:,} bars" if len(picked) < len(deaths) else ""
    return plotting.styled(
        figure,
        f"Persistence barcode (H0){sample}",
        showlegend=False,
        xaxis={"type": "log", "title": "Angle at which a cluster joins another; dashed: this mask"},
        yaxis={"showticklabels": False, "title": "Clusters; the top one never ends"},
    )
