"""Render a brief as HTML, for the page and for the report. Only the page's has buttons."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sidu_core.findings import Finding, labels_worth_showing
from sidu_core.metrics import plausibility
from sidu_core.painting import Painter
from sidu_core.text.display_rows import context_of
from sidu_core.text.ranges import as_ranges
from sidu_workbench.briefs.content import Brief
from sidu_workbench.phrases import count, percent

_CONTEXT = 110
_CONFIDENCE = (
    (0.95, "very confident"),
    (0.8, "confident"),
    (0.6, "fairly confident"),
    (0, "unsure"),
)


@dataclass(frozen=True)
class Controls:
    """What the page's user may do."""

    heatmap_url: Callable[[str], str]
    me: str
    can_try: bool = False
    judgeable: Collection[str] = ()  # labels
    has_pages: bool = False  # of a PDF, which a citation then opens


@dataclass(frozen=True)
class Quote:
    label: str
    start: int
    end: int
    before: str
    marked: Markup | str
    after: str
    place: str


@dataclass(frozen=True)
class Card:
    label: str
    probability: float
    confidence: str
    agreement: tuple[str, str] | None = None  # its kind, and a sentence
    supporting: list[Quote] = field(default_factory=list)
    rival: str | None = None
    opposing: list[Quote] = field(default_factory=list)
    marked: Quote | None = None  # by the experts, where the model points elsewhere


@cache
def templates() -> Environment:
    loader = PackageLoader("sidu_workbench.briefs")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "counted": count}
    return environment


def render_brief(brief: Brief, controls: Controls | None = None) -> Markup:
    predicted, evidence = brief.prediction.predicted, brief.evidence
    cards = [_card(brief, finding) for finding in brief.findings]
    close = {*labels_worth_showing(brief.prediction)} - {*predicted}
    shown = {card.label for card in cards}
    missed = [
        _card(brief, Finding(label=label, supporting=()))
        for label in brief.prediction.probabilities
        if label in evidence.applying and label not in shown
    ]
    html = (
        templates()
        .get_template("brief.html")
        .render(
            brief=brief,
            controls=controls,
            found=[card for card in cards if card.label in predicted],
            close=[card for card in cards if card.label in close],
            asked=[card for card in cards if card.label not in {*predicted, *close}],
            missed=missed,
        )
    )
    return Markup(html)


def confidence_in_words(probability: float) -> str:
    return next(words for least, words in _CONFIDENCE if probability >= least)


def _card(brief: Brief, finding: Finding) -> Card:
    label, prediction = finding.label, brief.prediction
    probability, spans = prediction.probabilities[label], brief.evidence.spans.get(label)
    agreement = _agreement(brief, finding)
    is_elsewhere = spans is not None and (agreement is None or agreement[0] == "differs")
    return Card(
        label,
        probability,
        confidence_in_words(probability) if label in prediction.predicted else "not found",
        agreement,
        _quotes(brief, label, finding.supporting),
        finding.rival,
        _quotes(brief, finding.rival, finding.opposing) if finding.rival else [],
        _quote(brief, label, *spans[0].tolist()) if spans is not None and is_elsewhere else None,
    )


def _agreement(brief: Brief, finding: Finding) -> tuple[str, str] | None:
    evidence = brief.evidence
    if not evidence.authors or not finding.supporting:
        return None
    if evidence.matched is not None and finding.label not in evidence.matched:
        return "none", "This label is matched to none of the project's, so it cannot be checked."
    whose = "the model-labelled evidence" if evidence.is_model_labelled else "the experts' evidence"
    if (spans := evidence.spans.get(finding.label)) is None:
        if finding.label in evidence.applying:
            return "none", "The document has this label, but no evidence is marked for it."
        return "none", f"Nothing in {whose} is for this label."
    best = as_ranges(finding.supporting[:1])
    if plausibility.near(best, spans, 0).any():
        return "agrees", f"The best passage agrees with {whose}."
    if plausibility.near(best, spans, plausibility.DEFAULT_W).any():
        return "near", f"The best passage lies next to {whose}."
    return "differs", f"The best passage differs from {whose}."


def _quotes(brief: Brief, label: str, places: Collection[tuple[int, int]]) -> list[Quote]:
    if not places:
        return []
    underlined = brief.evidence.spans.get(label)
    painter = Painter(brief.text, *brief.explanations[label].view("word"), underlined)
    return [
        _quote(brief, label, start, end, Markup(painter.html(start, end))) for start, end in places
    ]


def _quote(brief: Brief, label: str, start: int, end: int, painted: Markup | None = None) -> Quote:
    before, after = context_of(brief.text, start, end, _CONTEXT)
    if lead_ins := brief.quoting.lead_ins(start):
        before = _introduction(brief.text, lead_ins, start)
    marked = painted or brief.text[start:end]
    return Quote(label, start, end, before, marked, after, brief.place(start, end))


def _introduction(text: str, lead_ins: list[tuple[int, int]], start: int) -> str:
    """The lead-ins of a list's item, with an ellipsis for the items that are left out."""
    nexts = [*(place for place, _ in lead_ins[1:]), start]
    return "".join(
        text[first:last] + (" … " if text[last:following].strip() else " ")
        for (first, last), following in zip(lead_ins, nexts, strict=True)
    )
