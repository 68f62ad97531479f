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
from sidu_workbench.inference.confidence import in_words, score
from sidu_workbench.phrases import capitalised, count, percent

_CONTEXT = 110
_TOO_CLOSE = 0.6  # an unchecked class below this is no answer


@dataclass(frozen=True)
class Controls:
    """What the page's user may do."""

    heatmap_url: Callable[[str], str]
    me: str
    can_try: bool = False
    judgeable: Collection[str] = ()  # labels
    teach_url: str = ""  # empty for someone who may not teach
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
    is_found: bool
    confidence: str
    agreement: tuple[str, str] | None = None  # its kind, and a sentence
    supporting: list[Quote] = field(default_factory=list)
    rival: str | None = None
    opposing: list[Quote] = field(default_factory=list)
    marked: Quote | None = None  # by the experts, where the model points elsewhere
    added: list[Quote] = field(default_factory=list)  # confirmed, but none of the model's passages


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
        if label not in shown
        and (
            label in evidence.applying
            or _confirmers(brief, label, by_passages=brief.prediction.multi_label)
        )
    ]
    html = (
        templates()
        .get_template("brief.html")
        .render(
            brief=brief,
            controls=controls,
            headline=_headline(brief),
            unchecked=[
                x for x in brief.prediction.probabilities if brief.standing(x) == "unchecked"
            ],
            found=[card for card in cards if card.label in predicted],
            close=[card for card in cards if card.label in close],
            asked=[card for card in cards if card.label not in {*predicted, *close}],
            missed=missed,
        )
    )
    return Markup(html)


def _headline(brief: Brief) -> str:
    chances, found = brief.prediction.probabilities, brief.prediction.predicted
    are_unchecked = all(brief.standing(label) == "unchecked" for label in found)
    if not brief.prediction.multi_label:
        if not are_unchecked:
            return f"The model’s answer is {found[0]}."
        is_close = chances[found[0]] < _TOO_CLOSE
        return "The model cannot tell." if is_close else f"The model leans towards {found[0]}."
    labels = count(len(chances), "label")
    if not found:
        return f"Nothing found for the model’s {labels}."
    if are_unchecked:
        return f"The model has a possible match for {len(found)} of its {labels}."
    return f"The model finds {len(found)} of its {labels}."


def _confirmers(brief: Brief, label: str, *, by_passages: bool) -> list[str]:
    own = ((end, verdict) for (x, _, end), verdict in brief.verdicts.items() if x == label)
    given = (verdict for end, verdict in own if by_passages or not end)
    return list(dict.fromkeys(name for is_valid, name in given if is_valid))


def _confidence(brief: Brief, label: str) -> str:
    prediction, standing = brief.prediction, brief.standing(label)
    probability = prediction.probabilities[label]
    is_rejected = not brief.verdicts.get((label, 0, 0), (True, ""))[0]
    # A passage can speak for a class that the document does not have.
    is_class = bool(brief.card and any(x.name == label and x.group for x in brief.card.labels))
    names = _confirmers(brief, label, by_passages=prediction.multi_label and not is_class)
    if standing == "unchecked" and names and not is_rejected:
        return f"confirmed by {' and '.join(names)}"
    if label in prediction.predicted:
        return in_words(brief.card, label, probability)
    if standing == "unchecked":
        return "not found"
    figure = percent if standing == "measured" else score
    needs = f"; it needs {figure(prediction.thresholds[label])}" if prediction.multi_label else ""
    return f"not found ({'' if standing == 'measured' else 'score '}{figure(probability)}{needs})"


def _card(brief: Brief, finding: Finding) -> Card:
    label, prediction = finding.label, brief.prediction
    spans = brief.evidence.spans.get(label)
    agreement = _agreement(brief, finding)
    is_elsewhere = spans is not None and (agreement is None or agreement[0] == "differs")
    return Card(
        label,
        label in prediction.predicted,
        capitalised(_confidence(brief, label)),
        agreement,
        _quotes(brief, label, finding.supporting),
        finding.rival,
        _quotes(brief, finding.rival, finding.opposing) if finding.rival else [],
        _quote(brief, label, *spans[0].tolist()) if spans is not None and is_elsewhere else None,
        [_quote(brief, label, *x) for x in brief.confirmed(label) if x not in finding.supporting],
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
