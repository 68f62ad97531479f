"""Show an excerpt of each document that an import would bring."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from annotations.exchange.importing.checking import Excerpt, ImportFindings
from sidu_core.text.structure import Removed
from sidu_workbench.phrases import count

_REMOVED_LISTED = 500


def show_excerpts(found: ImportFindings) -> None:
    more = found.documents - len(found.excerpts)
    listed = "".join(_excerpt(one, is_open=found.documents == 1) for one in found.excerpts)
    rest = f"<p>and {more:,} more</p>" if more else ""
    st.html(f'<div class="sidu-excerpts" role="region" aria-label="Preview">{listed}{rest}</div>')


def _excerpt(one: Excerpt, *, is_open: bool) -> str:
    amounts = ((one.pages, "page"), (one.words, "word"), (one.span_count, "span"))
    facts = [*(count(*amount) for amount in amounts if amount[0]), *filter(None, [one.split])]
    tags = "".join(f'<span class="sidu-tag">{escape(label)}</span>' for label in one.labels)
    if one.same_as:
        twin = (
            "already in the project" if one.same_as == one.name else f"same text as {one.same_as}"
        )
        tags += f'<span class="sidu-tag twin">{escape(twin)}</span>'
    quotes = "".join(
        f"<li><b>{escape(x)}</b> <q>{escape(quote)}</q></li>" for x, quote in one.quotes
    )
    return (
        f"<details{' open' if is_open else ''}><summary><b>{escape(one.name)}</b> "
        f"<small>{escape(' · '.join(facts))}</small> {tags}</summary>"
        f"<ul>{quotes}</ul><blockquote>{escape(one.opening)}</blockquote>"
        f"{_removed(one.removed) if one.removed else ''}</details>"
    )


def _removed(lines: Sequence[Removed]) -> str:
    listed = "\n".join(map(str, lines[:_REMOVED_LISTED]))
    if (more := len(lines) - _REMOVED_LISTED) > 0:
        listed += f"\nand {more:,} more, which “sidu text --removed” lists"
    return (
        f"<details><summary>Removed from the text: {count(len(lines), 'line')}</summary>"
        f"<blockquote>{escape(listed)}</blockquote></details>"
    )
