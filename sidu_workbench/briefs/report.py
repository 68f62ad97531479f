"""Write a report: one HTML file with the brief, heatmaps, metrics, and how to repeat them."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from itertools import groupby

import numpy as np
from markupsafe import Markup

from sidu_core import painting
from sidu_core.explainers import EXPLAINERS
from sidu_core.explanation import Explanation
from sidu_core.metrics import plausibility
from sidu_core.text.display_rows import block_starts
from sidu_core.text.freezing import text_hash
from sidu_core.text.ranges import Indices, Ranges, as_ranges, touched
from sidu_workbench.briefs.content import Brief
from sidu_workbench.briefs.rendering import render_brief, templates
from sidu_workbench.phrases import assignments, how_read

_COLUMNS = 3  # that fit a printed page
_WHOLE_MAPS = 4
_WORDS_IN_WHOLE_MAPS = 20_000
_STRONGEST_BLOCKS = 3
_FAINT = 0.1  # of the strongest block
_LIBRARIES = ("sidu-workbench", "torch", "transformers", "captum", "shap", "lime", "gudhi")


@dataclass(frozen=True)
class Heatmaps:
    """Of one label, side by side."""

    label: str
    titles: list[str]
    rows: list[tuple[str, list[Markup]]]  # each under its place, if text before it is left out
    legend: Markup
    shown_share: float


def write_report(brief: Brief, further: Sequence[Explanation] = ()) -> str:
    """`further` holds heatmaps beside the brief's own passage evidence."""
    labels = [x.label for x in brief.findings if x.label in brief.prediction.predicted]
    every = [brief.explanations[label] for label in labels]
    every += [x for x in further if (x.label, x.method) not in {(y.label, y.method) for y in every}]
    order = list(dict.fromkeys(explanation.label for explanation in every))
    every.sort(key=lambda explanation: order.index(explanation.label))
    words = len(brief.text.split())
    is_whole = len(order) == 1 or (
        len(order) <= _WHOLE_MAPS and len(every) * words <= _WORDS_IN_WHOLE_MAPS
    )
    static = files("sidu_workbench") / "static"
    style = "".join((static / name).read_text("utf-8") for name in ("brief.css", "report.css"))
    return (
        templates()
        .get_template("report.html")
        .render(
            brief=brief,
            body=render_brief(brief),
            style=Markup(style + painting.STYLE),
            heatmaps=list(_heatmaps(brief, every, is_whole)),
            has_whole_text=is_whole and bool(every),
            measures=[
                (x, EXPLAINERS[x.method].title, found)
                for x in every
                if (found := _measures(brief, x))
            ],
            rationales=[
                (
                    label,
                    [
                        (brief.text[a:b], brief.place(a, b))
                        for a, b in dict.fromkeys(map(tuple, spans.tolist()))
                    ],
                )
                for label, spans in brief.evidence.spans.items()
            ],
            methods=list(_methods(brief, every)),
            facts=_facts(brief),
            near=plausibility.DEFAULT_W,
            top_k=plausibility.DEFAULT_K,
            significance=plausibility.SIGNIFICANCE,
        )
    )


def _heatmaps(brief: Brief, every: Sequence[Explanation], is_whole: bool) -> Iterator[Heatmaps]:
    starts = block_starts(brief.text)
    blocks = as_ranges(zip(starts, [*starts[1:], len(brief.text)], strict=True))
    for label, own in groupby(every, key=lambda explanation: explanation.label):
        alike, underlined = list(own), brief.evidence.spans.get(label, as_ranges([]))
        for first in range(0, len(alike), _COLUMNS):
            some = alike[first : first + _COLUMNS]
            kept = np.arange(len(blocks)) if is_whole else _worth_showing(blocks, some, underlined)
            painters = [painting.Painter(brief.text, *x.view("word"), underlined) for x in some]
            rows = []
            for before, index in zip([-1, *kept], kept, strict=False):
                start, end = blocks[index].tolist()
                end = start + len(brief.text[start:end].rstrip())
                indented = end - len(brief.text[start:end].lstrip())  # as its heading may be
                place = "" if index == before + 1 else f"… {brief.place(indented, end)}"
                rows.append((place, [Markup(painter.html(start, end)) for painter in painters]))
            explainers = [EXPLAINERS[x.method] for x in some]
            signed, has_unread = any(x.signed for x in explainers), bool(brief.prediction.unread)
            legend = Markup(painting.legend(signed=signed, has_unread=has_unread))
            share = float(np.diff(blocks[kept]).sum()) / len(brief.text)
            yield Heatmaps(label, [x.title for x in explainers], rows, legend, share)


def _worth_showing(blocks: Ranges, some: Sequence[Explanation], underlined: Ranges) -> Indices:
    """Each map's strongest blocks, and those with evidence."""
    wanted = touched(blocks, underlined)
    for explanation in some:
        units, scores = explanation.view("word")
        peaks = np.zeros(len(blocks))
        owners = np.searchsorted(blocks[:, 0], units[:, 0], side="right") - 1
        np.maximum.at(peaks, owners, np.abs(np.nan_to_num(scores)))
        top = plausibility.top_k(peaks, _STRONGEST_BLOCKS)
        wanted[top[peaks[top] >= _FAINT * peaks.max()]] = True
    return np.flatnonzero(wanted)


def _measures(brief: Brief, explanation: Explanation) -> dict[str, object]:
    if (spans := brief.evidence.spans.get(explanation.label)) is None:
        return {}
    return vars(
        plausibility.agreement(
            *explanation.view("word"), spans, k=plausibility.DEFAULT_K, w=plausibility.DEFAULT_W
        )
    )


def _methods(brief: Brief, every: Sequence[Explanation]) -> Iterator[dict[str, object]]:
    """Each explainer once for each of its settings, with the command that repeats it."""
    alike: dict[tuple[str, tuple[str, ...], int], list[Explanation]] = {}
    for one in every:
        options = tuple(assignments(one.options, "="))
        alike.setdefault((one.method, options, one.seed), []).append(one)
    for (method, options, seed), own in alike.items():
        words = ["sidu", "explain", "FILE", "--model", brief.model, "--method", method]
        words += [word for one in own for word in ("--label", one.label)]
        words += [word for option in options for word in ("--option", option)]
        words += ["--precision", brief.prediction.precision, "--seed", str(seed), "--json"]
        yield {
            "explainer": EXPLAINERS[method],
            "first": own[0],
            "warnings": [f"{one.label}: {warning}" for one in own for warning in one.warnings],
            "command": shlex.join(words),
        }


def _facts(brief: Brief) -> dict[str, str]:
    prediction = brief.prediction
    return {
        "Text": f"{len(brief.text):,} characters, SHA-256 {text_hash(brief.text)}",
        "Model": f"{brief.model}, whose files have the hash {prediction.weights}",
        "Reading": how_read(prediction),
        "Device": f"{prediction.device}, {prediction.precision}",
        "Written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "Written with": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
