"""The content of a brief, before it is put into HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annotations.projects.people import GOLD, MODEL_SUGGESTED
from annotations.spans.layers import LayerState
from sidu_core.explanation import Explanation, Prediction
from sidu_core.findings import Finding
from sidu_core.models.card import Card, Record
from sidu_core.outline.document_title import title_of
from sidu_core.outline.outline import outline_of
from sidu_core.outline.quoting import Quoting
from sidu_core.text.ranges import Ranges, as_ranges
from sidu_core.text.structure import Structure
from sidu_workbench.inference.confidence import Standing, standing_of
from sidu_workbench.inference.label_matching import Matches

NO_PROJECT = "No project was consulted, so how often its passages are right is not known here."


class StoredFindings(Record):
    """What a brief's job stores."""

    findings: tuple[Finding, ...]
    explanations: dict[str, str]  # their keys, by label


@dataclass(frozen=True)
class Evidence:
    """What was marked in the document, by the model's labels."""

    spans: Mapping[str, Ranges] = field(default_factory=dict)
    applying: frozenset[str] = frozenset()
    authors: tuple[str, ...] = ()
    is_model_labelled: bool = False
    matched: frozenset[str] | None = None  # the labels that have a project's; None: not looked up

    @classmethod
    def among(cls, layers: Sequence[LayerState], matches: Matches) -> "Evidence":
        """The gold, or else people's work, or else a model's. Never what a brief suggested."""
        finished = {x.author: x for x in layers if x.is_finished and x.author != MODEL_SUGGESTED}
        people = [author for author in finished if not author.is_model]
        authors = [GOLD] if GOLD in finished else people or list(finished)
        given = {i for author in authors for i in finished[author].label_ids}
        spans = [
            span
            for author in authors
            for span in finished[author].spans
            if not (span.provenance and span.provenance.is_model_suggested)
        ]
        found, applying = {}, set()
        for name, labels in matches.items():
            ids = {label.id for label in labels}
            if places := sorted((x.start, x.end) for x in spans if x.label_id in ids):
                found[name] = as_ranges(places)
            if ids & given or (places and not all(label.group for label in labels)):
                applying.add(name)
        is_model = any(author.is_model for author in authors)
        return cls(
            found,
            frozenset(applying),
            tuple(map(str, authors)),
            is_model,
            frozenset(name for name in matches if matches[name]),
        )


@dataclass(frozen=True)
class Brief:
    name: str
    text: str
    structure: Structure
    model: str  # as it may be shown to others
    prediction: Prediction
    findings: Sequence[Finding]
    explanations: Mapping[str, Explanation]  # passage evidence, by label
    card: Card | None = None  # of a model that was made with this program
    caveats: Sequence[str] = ()
    trust: Sequence[str] = (NO_PROJECT,)  # a line, and what qualifies it
    evidence: Evidence = field(default_factory=Evidence)
    meanings: Mapping[str, str] = field(default_factory=dict)  # descriptions, by label
    # By label, start and end; a label's own is at 0, 0. Each with who gave it.
    verdicts: Mapping[tuple[str, int, int], tuple[bool, str]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return title_of(self.text, self.structure)

    def standing(self, label: str) -> Standing:
        return standing_of(self.card, label)

    def confirmed(self, label: str) -> list[tuple[int, int]]:
        """The passages that someone has accepted for a label."""
        own = (
            (place, is_valid) for (x, *place), (is_valid, _) in self.verdicts.items() if x == label
        )
        return sorted((start, end) for (start, end), is_valid in own if is_valid and end)

    @cached_property
    def quoting(self) -> Quoting:
        return Quoting(self.text, self.structure)

    def place(self, start: int, end: int) -> str:
        return outline_of(self.text, self.structure).citation_and_page(start, end)
