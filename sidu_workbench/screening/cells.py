"""What a model finds for each label in one document: the same passage that its Brief quotes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from annotations.projects.documents import DocumentInfo, get_text
from annotations.projects.originals import layout_of
from annotations.spans.verdicts import verdicts_on
from annotations.store import Store
from sidu_core import Explanation, explain
from sidu_core.explainers.passage import PASSAGE
from sidu_core.findings import find_passages, made_quotable
from sidu_core.models.progress import Report
from sidu_core.outline.quoting import Quoting
from sidu_workbench.inference.label_matching import Matches

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier


class Cell(NamedTuple):
    document: str
    label: str
    probability: float
    predicted: bool
    start: int | None = None  # None if the text has nothing to quote, such as a bare contents list
    end: int | None = None
    quote: str = ""
    citation: str = ""
    page: int | None = None
    verdict: Literal["accepted", "rejected"] | None = None  # on the passage, or else on the label


def screen_document(
    store: Store,
    document: DocumentInfo,
    classifier: Classifier,
    labels: Sequence[str],
    matches: Matches,
    report: Report,
) -> list[Cell]:
    text, structure = get_text(store, document.text_hash), layout_of(store, document.id).structure
    prediction, quoting = classifier.predict(text, progress=report), Quoting(text, structure)
    verdicts = verdicts_on(store, document.id)

    @cache
    def explained(label: str) -> Explanation:
        return explain(classifier, text, PASSAGE.name, label=label)

    cells = []
    for finding in find_passages(classifier, text, prediction, labels, explained):
        label = finding.label
        cell = Cell(
            document.name, label, prediction.probabilities[label], label in prediction.predicted
        )
        best = made_quotable(finding, explained, quoting).supporting[:1]
        for start, end in best:
            pages = structure.pages_of(start, start + 1)
            cell = cell._replace(
                start=start,
                end=end,
                quote=text[start:end],
                citation=quoting.outline.citation(start, end),
                page=pages[0] if pages else None,
            )
        keys = ((x.id, *place) for place in (*best, (0, 0)) for x in matches.get(label, ()))
        if given := next(filter(None, map(verdicts.get, keys)), None):
            cell = cell._replace(verdict="accepted" if given[0] else "rejected")
        cells.append(cell)
    return cells
