"""Style and show Plotly figures, so that all of them look alike."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

CONFIG = {"displaylogo": False}
ORANGE, GREY, BLUE = "#e08214", "#7d8794", "#4f8ac4"


def show(figure: go.Figure) -> None:
    st.plotly_chart(figure, config=CONFIG)


def styled(figure: go.Figure, title: str, height: int = 400, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "y": -0.2, "yanchor": "top"}
    margin = {"t": 50, "b": 10}
    return figure.update_layout(title=title, height=height, margin=margin, legend=legend, **layout)
