"""Choose how the model reads a document."""

import streamlit as st

from sidu_core.api import DEFAULT_SEED
from sidu_core.models.settings import (
    MAX_SEED,
    PARAGRAPH_READINGS,
    POOLINGS,
    READINGS,
    Settings,
    check_settings,
)
from sidu_workbench.widgets import view, worker_status

URL_NAMES = ("reading", "paragraphs", "max_tokens", "pooling", "clean")

_MOST = 10_000_000
READING_TITLES = {
    "auto": "Everything, as suits the model",
    "whole": "Whole, or not at all",
    "windows": "Everything, in windows",
    "passages": "Each sentence alone",
    "first": "The first paragraphs",
    "last": "The last paragraphs",
    "random": "Paragraphs picked by the seed",
    "first-last": "The first and the last paragraphs",
    "truncate": "The first tokens",
}
POOLING_TITLES = {
    "auto": "What suits the model and the reading",
    "mean": "Every window has an equal vote",
    "max": "The strongest window decides",
    "logsumexp": "A soft maximum: the windows' odds add up",
}
CLEANING_HELP = (
    "Hides words of over 40 characters, and runs of over two dots or underscores, "
    "from the model. The stored text does not change."
)


def choose_settings() -> Settings:
    reading = view.pick("reading", READINGS, "auto")
    pooling = view.pick("pooling", POOLINGS, "auto")
    clean = view.get("clean").lower() in ("true", "1")
    parts = [reading, *([f"{pooling} pooling"] * (pooling != "auto")), *(["cleaned"] * clean)]
    paragraphs = max_tokens = None
    with st.popover(f"Reading: {', '.join(parts)}", width="stretch", key="reading-form"):
        st.selectbox(
            "What the model reads",
            format_func=lambda name: f"{name}: {READING_TITLES[name]}",
            help="A model takes a limited number of tokens at once, its window. The last five "
            "choices read only a part, as the two papers do. What they leave out is greyed.",
            width=400,
            **view.bound_select("reading", READINGS, reading),
        )
        if reading in PARAGRAPH_READINGS:
            title = f"Paragraphs at most{' from each end' * (reading == 'first-last')}"
            paragraphs = _count("paragraphs", title, "The SIDU paper takes one.")
        if reading == "truncate":
            max_tokens = _count("max_tokens", "Tokens", "The standards paper takes 16,384.")
        st.selectbox(
            "How windows are pooled",
            format_func=lambda name: f"{name}: {POOLING_TITLES[name]}",
            width=400,
            **view.bound_select("pooling", POOLINGS, pooling),
        )
        st.checkbox(
            "Clean the text",
            help=CLEANING_HELP,
            **view.bound("clean", clean, lambda chosen: view.put("clean", chosen or None)),
        )
    seed = view.get_number("seed", DEFAULT_SEED, highest=MAX_SEED)
    return check_settings(
        reading=reading,
        pooling=pooling,
        clean=clean,
        paragraphs=paragraphs,
        max_tokens=max_tokens,
        seed=seed if reading == "random" else DEFAULT_SEED,
        precision=worker_status.wanted_precision(),
    )


def _count(name: str, title: str, hint: str) -> int | None:
    value = view.get_number(name, highest=_MOST)
    st.number_input(
        title,
        0,
        _MOST,
        help=f"{hint} With 0, as many as fit the model's window.",
        width=400,
        **view.bound(name, value, lambda chosen: view.put(name, chosen or None)),
    )
    return value or None
