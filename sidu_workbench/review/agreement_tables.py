"""Agreement between annotators, as tables."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from annotations.team.agreement import Agreement, Dispute, Question, Tallies
from sidu_core.metrics.annotator_agreement import NOTHING_SHARED, PairTally
from sidu_core.metrics.plausibility import Undefined
from sidu_core.metrics.significance import FEWEST_DOCUMENTS
from sidu_workbench.result_tables import UNDEFINED, Cell, Figure, Table

_COEFFICIENTS = ["Cohen's κ", "Fleiss' κ", "Krippendorff's α"]
_SCALE = "1 is full agreement and 0 is chance. Cohen's κ is the mean over the pairs."
_FEW = f"Figures from fewer than {FEWEST_DOCUMENTS} documents swing widely."


@dataclass
class _Figures:
    """Remembers why those that are undefined are so."""

    reasons: dict[str, None] = field(default_factory=dict)

    def __call__(self, value: float | Undefined) -> Figure:
        if isinstance(value, Undefined):
            self.reasons[f"{UNDEFINED} is undefined: {value.reason}"] = None
            return Figure(None)
        return Figure(value, 2)

    def mean(
        self, pairs: Iterable[PairTally], of: Callable[[PairTally], float | Undefined]
    ) -> Figure:
        values = list(map(of, pairs))
        defined = [value for value in values if not isinstance(value, Undefined)]
        return self(fmean(defined) if defined else next(iter(values), NOTHING_SHARED))

    def of_everyone(self, tallies: Tallies) -> list[Cell]:
        return [
            tallies.documents,
            self.mean(tallies.pairs.values(), PairTally.cohen_kappa),
            self(tallies.everyone.fleiss_kappa()),
            self(tallies.everyone.krippendorff_alpha()),
        ]


def questions(project: ProjectInfo) -> Iterator[tuple[str, Question]]:
    for group in dict.fromkeys(label.group for label in project.labels if label.group):
        yield f"{group} (one of)", Question(None, group)
    yield from ((label.name, Question(label.id)) for label in project.labels)


def on_labels(project: ProjectInfo, found: Agreement) -> Table:
    figure = _Figures()
    rows: list[list[Cell]] = [
        [title, *figure.of_everyone(found.on_labels.get(question, Tallies()))]
        for title, question in questions(project)
    ]
    note = f"Do they give a document the same labels? {_SCALE}"
    header = ["Label", "Documents", *_COEFFICIENTS]
    return Table("On labels", header, rows, [note, *figure.reasons, *_if_few(found)])


def on_words(project: ProjectInfo, found: Agreement) -> Table:
    figure = _Figures()
    rows: list[list[Cell]] = [
        [label.name, *figure.of_everyone(own), figure.mean(own.pairs.values(), PairTally.span_f1)]
        for label in project.labels
        if (own := found.on_words.get(label.id))
    ]
    note = (
        "Do they mark the same words, in the documents where someone marked this label? "
        f"{_SCALE} For span F1, two spans match if they share half of their words."
    )
    header = ["Label", "Documents", *_COEFFICIENTS, "Span F1"]
    return Table("On words", header, rows, [note, *figure.reasons, *_if_few(found)])


def by_pair(found: Agreement, people: list[Author], title: str, question: Question) -> Table:
    figure = _Figures()
    labels = found.on_labels.get(question, Tallies())
    words = found.on_words.get(question.label_id or 0)
    rows: list[list[Cell]] = []
    for pair in combinations(sorted(people), 2):
        on_label = labels.pairs.get(pair, PairTally())
        rows.append(
            [" and ".join(map(str, pair)), labels.shared[pair], figure(on_label.cohen_kappa())]
        )
        if words:
            own = words.pairs.get(pair, PairTally())
            rows[-1] += [words.shared[pair], figure(own.cohen_kappa()), figure(own.span_f1())]
    header = ["Pair", "Documents", "Cohen's κ on the label"]
    header += ["Documents with spans", "Cohen's κ on words", "Span F1"] if words else []
    return Table(f"By pair: {title}", header, rows, list(figure.reasons))


def most_disputed(listed: list[Dispute], total: int, done: Collection[int]) -> Table:
    rows: list[list[Cell]] = [
        [
            dispute.name,
            "; ".join(map(str, dispute.annotators)),
            Figure(dispute.on_labels, 2),
            Figure(dispute.on_words, 2),
            "finished" if dispute.document_id in done else "to do",
        ]
        for dispute in listed
    ]
    note = (
        f"{len(rows):,} of {total:,} documents; those with finished gold come last. "
        "0 means the same labels or words, and 1 none in common."
    )
    header = ["Document", "Annotators", "Labels apart", "Words apart", "Gold"]
    return Table("The most disputed documents", header, rows, [note])


def _if_few(found: Agreement) -> list[str]:
    return [_FEW] if len(found.disputes) < FEWEST_DOCUMENTS else []
