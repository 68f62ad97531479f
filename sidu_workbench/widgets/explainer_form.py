"""Choose explainers and their options. The form is built from what each explainer declares."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from sidu_core.api import DEFAULT_SEED, MAX_SEED
from sidu_core.errors import SiduError
from sidu_core.explainers import EXPLAINERS
from sidu_core.explainers.contract import PRESETS, Explainer, Options
from sidu_core.explanation import OptionValue
from sidu_workbench.widgets import view
from sidu_workbench.widgets.notices import notice

_DEFAULT_METHODS = "sidu-csmc"


@dataclass(frozen=True)
class Choice:
    explainer: Explainer[Any]
    options: Options
    seed: int


def choose_explainers() -> list[Choice]:
    wanted = view.get("methods", _DEFAULT_METHODS).split(",")
    names = [name for name in EXPLAINERS if name in wanted]
    view.put("methods", names)
    st.pills(
        "Explainers",
        list(EXPLAINERS),
        selection_mode="multi",
        format_func=lambda name: EXPLAINERS[name].title,
        help="\n\n".join(f"**{item.title}**: {item.summary}" for item in EXPLAINERS.values()),
        **view.bound("methods", names),
    )
    preset = view.pick("preset", PRESETS, "quick")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Preset",
            PRESETS,
            format_func=str.capitalize,
            required=True,
            help="Quick takes fewer, coarser samples. Paper uses the published settings.",
            **view.bound("preset", preset, _choose_preset),
        )
        options_form = st.popover("Options", icon=":material/tune:")
    seed = view.get_number("seed", DEFAULT_SEED, highest=MAX_SEED)
    choices = [Choice(EXPLAINERS[name], _options(EXPLAINERS[name], preset), seed) for name in names]
    with options_form:
        for choice in choices:
            _show_options(choice)
        st.number_input(
            "Seed",
            0,
            MAX_SEED,
            help="The same seed gives the same random samples.",
            width=160,
            **view.bound("seed", seed),
        )
    return choices


def _choose_preset(preset: str) -> None:
    view.put("preset", preset)
    view.put("options", None)


def _overrides() -> dict[str, dict[str, OptionValue]]:
    try:
        return {name: dict(values) for name, values in json.loads(view.get("options")).items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def _options(explainer: Explainer[Options], preset: str) -> Options:
    try:
        return explainer.choose_options(preset, _overrides().get(explainer.name, {}))
    except SiduError as error:
        notice("warning", f"The preset is used, because the link's {error}")
        return explainer.choose_options(preset, {})


def _override(method: str, name: str, value: OptionValue) -> None:
    overrides = _overrides()
    overrides.setdefault(method, {})[name] = value
    view.put("options", json.dumps(overrides, separators=(",", ":")))


def _show_options(choice: Choice) -> None:
    method = choice.explainer.name
    st.markdown(f"**{choice.explainer.title}**")
    values = choice.options.model_dump()
    with st.container(horizontal=True):
        for name, field in choice.explainer.options.model_json_schema()["properties"].items():
            common = {
                "label": field["title"],
                "help": field["description"],
                "width": 150,
                **view.bound(f"{method}-{name}", values[name], partial(_override, method, name)),
            }
            if "enum" in field:
                st.selectbox(options=field["enum"], **common)
                continue
            number = field.get("anyOf", [field])[0]
            kind = int if number["type"] == "integer" else float
            st.number_input(
                min_value=kind(number["minimum"]),
                max_value=kind(number["maximum"]),
                value=None if "anyOf" in field else "min",
                placeholder="all",
                **common,
            )
