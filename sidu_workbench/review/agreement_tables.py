"""Agreement between annotators, as tables."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations

from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from annotations.team.agreement import Agreement, Dispute, Question
from sidu_core.metrics.plausibility import Undefined
from sidu_core.metrics.ratings import Coefficient, GroupAgreement
from sidu_core.metrics.resampling import RESAMPLES
from sidu_core.metrics.significance import FEWEST_DOCUMENTS
from sidu_workbench.result_tables import UNDEFINED, Cell, Figure, Table

NOTHING_SHARED = Undefined("No document was finished by two annotators.")
_NO_CLASS = Undefined(
    "On no document did two annotators both choose a class of the group. "
    "Marking a span does not choose a class."
)
_NOT_RATED = Undefined(
    "On no document did two annotators both rate the label. "
    "Imported work rates only the labels that its author used."
)
_NOT_MARKED = Undefined(
    "On no document with spans of the label did two annotators both mark words for it. "
    "Imported work marks words only for the labels of its author's spans."
)
_COEFFICIENTS = ["Cohen's κ", "Fleiss' κ", "Krippendorff's α"]
_SCALE = "1 is full agreement and 0 is chance. Cohen's κ is the mean over the pairs."
_INTERVALS = (
    f"The ranges are 95% intervals, from {RESAMPLES:,} resamples of the documents. "
    "They are too narrow where one of the answers was given on only a few documents."
)
_FEW = f"Figures from fewer than {FEWEST_DOCUMENTS} documents swing widely, and get no interval."
_NO_SPREAD = (
    "A figure that is the same in nearly every resample gets no interval, "
    "which does not make it certain."
)
_ROWS_NAMED = 4


class _Figures:
    """Makes a table's figures, and the notes that explain their intervals and blanks."""

    def __init__(self) -> None:
        self._remarks: set[str] = set()
        self._blanks: dict[Undefined, dict[str, None]] = defaultdict(dict)

    def cells(self, row: str, documents: int, *values: Coefficient | Undefined) -> list[Cell]:
        return [documents, *(self._figure(row, documents, value) for value in values)]

    def of_everyone(self, row: str, found: GroupAgreement | None, lack: Undefined) -> list[Cell]:
        if found is None:
            return self.cells(row, 0, lack, lack, lack)
        values = (found.cohen_kappa, found.fleiss_kappa, found.krippendorff_alpha)
        return self.cells(row, found.documents, *values)

    @property
    def notes(self) -> list[str]:
        remarks = [remark for remark in (_INTERVALS, _FEW, _NO_SPREAD) if remark in self._remarks]
        return remarks + [
            f"{UNDEFINED} is undefined for {_listed(list(rows))}: {why.reason}"
            for why, rows in self._blanks.items()
        ]

    def _figure(self, row: str, documents: int, value: Coefficient | Undefined) -> Figure:
        if isinstance(value, Undefined):
            self._blanks[value][row] = None
            return Figure(None)
        why_none = _FEW if documents < FEWEST_DOCUMENTS else _NO_SPREAD
        self._remarks.add(_INTERVALS if value.interval else why_none)
        return Figure(value.value, 2, value.interval)


def questions(project: ProjectInfo) -> Iterator[tuple[str, Question]]:
    offered = [label for label in project.labels if not label.is_retired]
    for group in dict.fromkeys(label.group for label in offered if label.group):
        yield f"{group} (one of)", Question(None, group)
    yield from ((label.name, Question(label.id)) for label in offered)


def on_labels(project: ProjectInfo, found: Agreement) -> Table:
    figures, rows = _Figures(), []
    for title, question in questions(project):
        lack = _why_unrated(project, question) if found.disputes else NOTHING_SHARED
        rows.append([title, *figures.of_everyone(title, found.on_labels.get(question), lack)])
    note = f"Do they give a document the same labels? {_SCALE}"
    header = ["Label", "Documents", *_COEFFICIENTS]
    return Table("On labels", header, rows, [note, *figures.notes, *_retired(project)])


def on_words(project: ProjectInfo, found: Agreement) -> Table:
    figures, rows = _Figures(), list[list[Cell]]()
    for label in project.labels:
        if own := found.on_words.get(label.id):
            values = (own.cohen_kappa, own.fleiss_kappa, own.krippendorff_alpha, own.span_f1)
            rows.append([label.name, *figures.cells(label.name, own.documents, *values)])
    note = (
        "Do they mark the same words, in the documents where someone marked this label? "
        f"{_SCALE} For span F1, two spans match if they share half of their words."
    )
    lack = (
        [] if rows else ["There is no label for which two annotators marked words in one document."]
    )
    header = ["Label", "Documents", *_COEFFICIENTS, "Span F1"]
    return Table("On words", header, rows, [note, *figures.notes, *lack, *_retired(project)])


def by_pair(
    project: ProjectInfo, found: Agreement, people: list[Author], title: str, question: Question
) -> Table:
    figures, rows = _Figures(), list[list[Cell]]()
    labels, words = found.on_labels.get(question), found.on_words.get(question.label_id or 0)
    for pair in combinations(sorted(who.name for who in people), 2):
        names, have_met = " and ".join(pair), pair in found.shared
        if own := labels and labels.pairs.get(pair):
            cells = figures.cells(names, own.documents, own.cohen_kappa)
        else:
            lack = _why_unrated(project, question) if have_met else NOTHING_SHARED
            cells = figures.cells(names, 0, lack)
        if own := words and words.pairs.get(pair):
            cells += figures.cells(names, own.documents, own.cohen_kappa, own.span_f1)
        elif words:
            lack = _NOT_MARKED if have_met else NOTHING_SHARED
            cells += figures.cells(names, 0, lack, lack)
        rows.append([names, *cells])
    header = ["Pair", "Documents", "Cohen's κ on the label"]
    header += ["Documents with spans", "Cohen's κ on words", "Span F1"] if words else []
    return Table(f"By pair: {title}", header, rows, figures.notes)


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


def _why_unrated(project: ProjectInfo, question: Question) -> Undefined:
    is_free = any(label.id == question.label_id and not label.group for label in project.labels)
    return _NOT_RATED if is_free else _NO_CLASS


def _retired(project: ProjectInfo) -> list[str]:
    names = [label.name for label in project.labels if label.is_retired]
    return [f"Retired labels are left out: {_listed(names)}."] if names else []


def _listed(names: list[str]) -> str:
    more = len(names) - _ROWS_NAMED
    return "; ".join(names[:_ROWS_NAMED]) + (f"; and {more:,} more" if more > 0 else "")
