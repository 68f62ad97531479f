"""All that a brief says, before it is put into HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annotations.layers import LayerState
from annotations.people import GOLD
from sidu_core.explanation import Explanation, Prediction
from sidu_core.findings import Finding
from sidu_core.models.card import Record
from sidu_core.text.outline import Section, cite_section, outline
from sidu_core.text.ranges import Ranges, as_ranges
from sidu_core.text.structure import Structure
from sidu_workbench.models.evaluating import Matches

NO_STUDY = "No study of this model has been run, so how often its passages are right is not known."


class Findings(Record):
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

    @classmethod
    def among(cls, layers: Sequence[LayerState], matches: Matches) -> "Evidence":
        """The gold, or else people's spans, or else a model's. Never what this brief suggested."""
        own = {
            layer.author: spans
            for layer in layers
            if layer.is_finished
            and (
                spans := [
                    x for x in layer.spans if not (x.provenance and x.provenance.is_model_suggested)
                ]
            )
        }
        has_gold = any(layer.author == GOLD and layer.is_finished for layer in layers)
        authors = [GOLD] if has_gold else [x for x in own if not x.is_model] or list(own)
        given = {i for layer in layers if layer.author in authors for i in layer.label_ids}
        found, applying = {}, set()
        for name, labels in matches.items():
            ids = {label.id for label in labels}
            marked = (x for author in authors for x in own.get(author, ()) if x.label_id in ids)
            if places := sorted((x.start, x.end) for x in marked):
                found[name] = as_ranges(places)
            if ids & given or (places and not all(label.group for label in labels)):
                applying.add(name)
        is_model = any(author.is_model for author in authors)
        return cls(found, frozenset(applying), tuple(map(str, authors)), is_model)


@dataclass(frozen=True)
class Brief:
    name: str
    text: str
    structure: Structure
    model: str  # as it may be shown to others
    prediction: Prediction
    findings: Sequence[Finding]
    explanations: Mapping[str, Explanation]  # passage evidence, by label
    caveats: Sequence[str] = ()
    trust: Sequence[str] = (NO_STUDY,)  # a line, and what qualifies it
    evidence: Evidence = field(default_factory=Evidence)
    # By label, start and end; a label's own is at 0, 0. Each with who gave it.
    verdicts: Mapping[tuple[str, int, int], tuple[bool, str]] = field(default_factory=dict)

    @cached_property
    def _sections(self) -> list[Section]:
        return outline(self.text, self.structure.headings)

    def place(self, start: int, end: int) -> str:
        parts = [cite_section(self._sections, start), self.structure.cite(start, end)]
        return " · ".join(filter(None, parts))
