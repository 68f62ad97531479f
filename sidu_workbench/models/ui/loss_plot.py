"""Plot a model's loss over the epochs, with a colour per learning rate."""

from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go
import streamlit as st

from sidu_core.models.card import CurvePoint

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # Okabe and Ito
_SPLITS = {"train": "training", "val": "validation"}


def show_loss_plot(curve: Sequence[CurvePoint], key: str) -> None:
    rates = dict.fromkeys(point.learning_rate for point in curve)
    figure = go.Figure()
    for rate, colour in zip(rates, cycle(_COLOURS)):
        for split, name in _SPLITS.items():
            points = [p for p in curve if (p.learning_rate, p.split) == (rate, split)]
            figure.add_scatter(
                x=[point.epoch for point in points],
                y=[point.loss for point in points],
                name=f"{name} at {rate:g}" if len(rates) > 1 else name,
                mode="lines" if split == "train" and len(points) > 1 else "lines+markers",
                line={"color": colour, "dash": "solid" if split == "train" else "dot"},
            )
    figure.update_layout(
        height=260,
        margin={"t": 10, "b": 10},
        xaxis={"title": "Epoch", "rangemode": "tozero"},
        yaxis={"title": "Loss (lower is better)", "rangemode": "tozero"},
    )
    st.plotly_chart(figure, key=f"loss-{key}", config={"displayModeBar": False})
