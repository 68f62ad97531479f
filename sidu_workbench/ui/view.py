"""Keep the user's choices across pages, and in the URL for links and reloads."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import streamlit as st

ValueT = TypeVar("ValueT")
OnChange: TypeAlias = Callable[[Any], None]


def _values() -> dict[str, str]:
    values: dict[str, str] = st.session_state.setdefault("view", {})
    return values


def adopt_url(page: str) -> None:
    """Follow a link, a refresh or the back button. Within a page the URL only lags behind."""
    if st.session_state.get("view_page") != page:
        st.session_state["view_page"] = page
        st.session_state["page_visit"] = st.session_state.get("page_visit", 0) + 1
        if "doc" in st.query_params:
            open_document(st.query_params["doc"])
        _values().update(st.query_params.to_dict())


def mirror_in_url(*names: str) -> None:
    wanted = {name: _values()[name] for name in names if name in _values()}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def open_document(document_id: object) -> None:
    """The label picked for one document does not stick to the next."""
    if get("doc") not in ("", str(document_id)):
        put("label", None)
    put("doc", document_id)


def get(name: str, default: str = "") -> str:
    return _values().get(name, default)


def get_number(name: str, default: int = 0, lowest: int = 0, highest: int = 2**31 - 1) -> int:
    try:
        return min(max(int(get(name)), lowest), highest)
    except ValueError:
        return default


def put(name: str, value: object) -> None:
    """None goes back to the default."""
    if value is None:
        _values().pop(name, None)
    else:
        _values()[name] = ",".join(map(str, value)) if isinstance(value, list) else str(value)


def bound(name: str, value: object, on_change: OnChange | None = None) -> dict[str, Any]:
    """Arguments that make a text or number input show `value` and write changes to the view."""
    return _binding(name, value, on_change) | {"value": value}


def bound_select(
    name: str, options: Sequence[ValueT], value: ValueT | None, on_change: OnChange | None = None
) -> dict[str, Any]:
    index = None if value is None else options.index(value)
    return _binding(name, value, on_change) | {"options": options, "index": index}


def bound_choices(
    name: str, options: Sequence[object], value: object, on_change: OnChange | None = None
) -> dict[str, Any]:
    """For pills, segmented controls and multiselects."""
    return _binding(name, value, on_change) | {"options": options, "default": value}


def _binding(name: str, value: object, on_change: OnChange | None) -> dict[str, Any]:
    """Setting the state updates a widget on the screen, but not one that appears later, as in a
    popover. That one starts from its default, so the callers above give the value both ways."""
    key = f"view-{name}"
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    write = on_change or partial(put, name)
    return {"key": key, "on_change": lambda: write(st.session_state[key])}


def pick(name: str, options: Sequence[ValueT], default: ValueT) -> ValueT:
    return next((option for option in options if str(option) == get(name)), default)
