"""Show an excerpt of each document that an import would bring."""

from html import escape

import streamlit as st

from annotations.exchange.importing.checking import Excerpt, ImportFindings
from sidu_workbench.phrases import count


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
        f"<ul>{quotes}</ul><blockquote>{escape(one.opening)}</blockquote></details>"
    )
