"""Teaching by yes and no: learning curves on documents that the learner never saw.

    python -m benchmarks.teaching --cache DIR [--corpus NAME]... [--base ENCODER] [--hint-seconds N]
    python -m benchmarks.teaching --cache DIR --fit

It reads the corpora from `SIDU_DATA`. Each fold's pool goes into a workspace of its own, with texts
and a scheme only, and the corpus's spans answer the questions. DIR keeps the encoded texts.
`--fit` gives the calibration's constants, and never reads CUAD's test contracts.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import path_source
from annotations.exchange.records import DocumentRecord, Remarks
from annotations.spans.verdicts import Passage, Verdict, judge_all
from annotations.store import Store
from benchmarks.contracts import scored_labels
from benchmarks.texts import DATA
from sidu_core.models import sources
from sidu_core.models.head_file import read_head
from sidu_core.outline.quoting import Quoting
from sidu_core.teaching import calibrating
from sidu_core.teaching.asking import questions
from sidu_core.teaching.pool import EncodedText, Pool, Weights
from sidu_core.teaching.progress import progress_of
from sidu_core.text.freezing import text_hash
from sidu_core.text.ranges import as_ranges, shares_half
from sidu_core.training.status import Reporter
from sidu_workbench.teaching.course import HINT_SECONDS, Course, save_course
from sidu_workbench.teaching.hinting import add_hints
from sidu_workbench.teaching.jobs import classroom_of
from sidu_workbench.teaching.preparing import Preparer
from sidu_workbench.teaching.updating import update_model
from sidu_workbench.workspace.model_folders import ModelFolders

FILES = {
    "cuad": "cuad.zip",
    "terms-de": "terms-of-service/de.jsonl",
    "terms-en": "terms-of-service/en.jsonl",
    "contract-nli": "contract-nli/dev.json",
    "veterans": "veterans-appeals/decisions.jsonl",
}
STEPS = (0, 2, 4, 10, 20, 40)
ASKED_AT_ONCE = 2
FOLDS = 3
NEAR = 200
CONFIDENT = 0.85
LONGEST_CONTRACT = 7000
SMALL_POOL = 20

Records = list[DocumentRecord]


@dataclass(frozen=True)
class Decision:
    """About one label in one scored document."""

    probability: float
    applies: bool
    is_near: bool | None  # None without evidence
    is_measured: bool
    stage: str
    run: tuple[int, str]  # the fold and the label
    score: float
    evidence: calibrating.Evidence


def read_corpus(name: str) -> Records:
    """Each text once. ContractNLI's hypotheses count as found whether entailed or contradicted."""
    records = list(path_source(DATA / FILES[name])(Remarks()))
    scheme = [label for record in records for label in record.scheme]
    if name == "cuad":
        scored = scored_labels(records)
        scheme = [label for label in scheme if label.name in scored]
        records = [x for x in records if len(x.text.split()) <= LONGEST_CONTRACT]
    if name == "contract-nli":
        scheme = [replace(label, group=None) for label in scheme if label.name == label.group]
    distinct = {record.text: record for record in reversed(records)}
    return [replace(x, scheme=tuple(dict.fromkeys(scheme))) for x in reversed(distinct.values())]


def cross_validation(records: Records) -> Iterator[tuple[Records, Records]]:
    for fold in range(FOLDS):
        yield [x for n, x in enumerate(records) if n % FOLDS != fold], records[fold::FOLDS]


def spans_of(record: DocumentRecord, label: str) -> list[tuple[int, int]]:
    own = (x for x in record.spans if x.label.removesuffix(" (contradicted)") == label)
    return [(span.start, span.end) for span in own]


class Simulation:
    """One fold, taught through the functions that `sidu teach` calls."""

    def __init__(self, folder: Path, cache: Path, course: Course, pool: Records, scored: Records):
        self.store = Store(folder).acting_as("The corpus")
        ModelFolders(folder).embeddings.symlink_to(cache.resolve())
        bare = [replace(x, labels={}, spans=[], split=None) for x in pool]
        self.project = import_sources(self.store, "Pool", "pool", [lambda _: iter(bare)]).project
        save_course(self.store, self.project, course)
        report = Reporter(lambda _status: None)
        self.preparer = Preparer(self.store, self.project.id, "cpu", report, sources.locate_base)
        self.preparer.encode_labels()
        self.preparer.encode_texts(self.preparer.unread())
        self.classroom = classroom_of(self.preparer)
        add_hints(self.preparer, self.classroom)
        self.answering = {text_hash(record.text): record for record in pool}
        self.scored = [(x, self._encoded(x.text), Quoting(x.text, x.structure)) for x in scored]

    def learner(self, label):
        return self.classroom.learner(self.project, label, self.project.labels)

    def answer(self) -> None:
        verdicts = []
        for label in self.project.labels:
            asked = questions(self.learner(label), self.classroom.quotable)
            for (own, start, end), guess in islice(asked, ASKED_AT_ONCE):
                spans, passage = (
                    spans_of(self.answering[own], label.name),
                    as_ranges([(start, end)]),
                )
                is_yes = any(shares_half(passage, *span)[0] for span in spans)
                place = Passage(self.classroom.seats[own].document.id, start, end, (label.id,))
                verdicts.append(Verdict(place, is_yes, guess=guess))
        judge_all(self.store, verdicts)

    def decisions(self, fold: int) -> Iterator[Decision]:
        """By the saved folder's head, on cached features. A test holds the classifier to that."""
        card = update_model(self.preparer, self.classroom)
        head = read_head(ModelFolders(self.store.folder).folder_for(self.preparer.course.model))
        pool = Pool([encoded for _, encoded, _ in self.scored], head.rarity)
        rows = zip(head.weight, head.term_weight.toarray(), head.bias, strict=True)
        scores = [pool.scores(Weights(*row)) for row in rows]
        pooled = [pool.pooled(calibrating.SHARPNESS * x) / calibrating.SHARPNESS for x in scores]
        calibrations = [label.calibration for label in card.labels]
        logits = [
            calibrating.log_odds(*x, pool.sizes) for x in zip(calibrations, pooled, strict=True)
        ]
        chances = expit(logits) if card.multi_label else softmax(logits, axis=0)
        for row, label in enumerate(self.project.labels):
            learner = self.learner(label)
            stage, evidence = progress_of(learner).stage, calibrating.evidence_of(learner)
            for number, (record, encoded, quoting) in enumerate(self.scored):
                spans = spans_of(record, label.name)
                given = {name for names in record.labels.values() for name in names}
                applies = label.name in given if label.group else bool(spans)
                ranked = encoded.ranges[np.argsort(-scores[row][pool.passages_of(number)])].tolist()
                middle = sum(next(filter(None, (quoting.passage(*x) for x in ranked)))) / 2
                is_near = any(start - NEAR <= middle <= end + NEAR for start, end in spans)
                yield Decision(
                    chances[row][number],
                    applies,
                    is_near if applies and spans else None,
                    calibrations[row].is_measured,
                    stage,
                    (fold, label.name),
                    pooled[row][number],
                    evidence,
                )

    def _encoded(self, text: str) -> EncodedText:
        encoded, own = self.preparer.encoded, text_hash(text)
        if (passages := encoded.passages(own)) is None:
            encoded.keep_passages(own, passages := self.preparer.encoder.passages(text))
        return EncodedText.of(own, text, passages.ranges, passages.features)


def simulate(folds, cache: Path, course: Course) -> dict[int, list[Decision]]:
    found = defaultdict(list)
    for fold, (pool, scored) in enumerate(folds):
        with TemporaryDirectory() as folder:
            simulation = Simulation(Path(folder), cache, course, pool, scored)
            for answers in range(0, max(STEPS) + 1, ASKED_AT_ONCE):
                if answers:
                    simulation.answer()
                if answers in STEPS:
                    found[answers] += simulation.decisions(fold)
    return found


def calibration_error(chances, truth) -> float:
    """Expected calibration error, over ten bins of equal width."""
    gaps = np.bincount(np.minimum(chances * 10, 9).astype(int), chances - truth)
    return np.abs(gaps).sum() / len(chances)


def print_curve(title: str, curve: dict[int, list[Decision]]) -> None:
    pairs = sum(x.is_near is not None for x in curve[0])
    print(f"\n{title}: {len(curve[0]):,} decisions, {pairs:,} pairs with evidence\n")
    print("| Answers | Proximity | Micro-F1 | Calibration error | Confident and right |")
    print("|---" * 5 + "|")
    for answers, decisions in curve.items():
        chances, truth = np.array([(x.probability, x.applies) for x in decisions]).T
        near = np.mean([x.is_near for x in decisions if x.is_near is not None])
        f1 = 2 * truth[chances >= 0.5].sum() / (truth.sum() + (chances >= 0.5).sum())
        sure = [x.applies for x in decisions if x.is_measured and x.probability >= CONFIDENT]
        cells = [answers, f"{near:.3f}", f"{f1:.3f}", f"{calibration_error(chances, truth):.3f}"]
        print("|", " | ".join(map(str, cells)), f"| {sum(sure)} of {len(sure)} |", flush=True)
    gains = defaultdict(list)
    for before, after in zip(curve[STEPS[-2]], curve[STEPS[-1]], strict=True):
        if before.is_near is not None:
            gains[before.stage].append(after.is_near - before.is_near)
    told = (f"{stage} {np.mean(own):+.3f} ({len(own)} pairs)" for stage, own in gains.items())
    print(f"\nProximity gained after {STEPS[-2]} answers, by the advice then: {', '.join(told)}")


def print_constants(curves: dict[str, dict[int, list[Decision]]]) -> None:
    """CUAD counts twice, as the only large pool. Leaving a corpus out shows how far they carry."""

    def table(curve):
        rows = [x for answers in (10, 20, 40) for x in curve[answers]]
        anchored = [x.evidence.anchored.slope * x.score + x.evidence.anchored.offset for x in rows]
        trust = np.array([x.evidence.trust for x in rows])
        features = np.array([[x.score, *x.evidence.circumstances] for x in rows])
        truth = np.array([x.applies for x in rows])
        return (1 - trust) * anchored, trust[:, None] * features, truth

    def fitted(tables):
        def loss(weights):
            pairs = ((fixed + features @ weights, truth) for fixed, features, truth in tables)
            return sum(np.mean(np.logaddexp(0, logits) - truth * logits) for logits, truth in pairs)

        return minimize(loss, np.ones(tables[0][1].shape[1])).x

    tables = {name: table(curve) for name, curve in curves.items()}
    print(
        "\nThe score's weight, and the circumstances':",
        fitted([*tables.values(), *([tables["cuad"]] if "cuad" in tables else [])]).round(2),
    )
    for name, (fixed, features, truth) in tables.items():
        others = [x for other, x in tables.items() if other[:4] != name[:4]]
        later = slice(len(truth) // 3, None)
        error = calibration_error(expit(fixed + features @ fitted(others))[later], truth[later])
        print(f"Fitted without any {name}, its calibration error from 20 answers is {error:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--corpus", action="append", choices=list(FILES))
    parser.add_argument("--base", default="")
    parser.add_argument("--hint-seconds", type=int, default=HINT_SECONDS)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    seconds = 0 if arguments.fit else arguments.hint_seconds
    course, curves = Course(model="Taught", base=arguments.base, hint_seconds=seconds), {}
    for name in arguments.corpus or FILES:
        records = read_corpus(name)
        plans = {name: list(cross_validation(records))}
        if name == "cuad":
            others = [x for x in records if x.split != "test"]
            plans[name] = [(others, [x for x in records if x.split == "test"])]
            if arguments.fit:
                plans[name] = list(cross_validation(others))
                plans["cuad, small pools"] = [
                    (a[-SMALL_POOL * (n + 1) :][:SMALL_POOL], b)
                    for n, (a, b) in enumerate(plans[name])
                ]
        for title, folds in plans.items():
            started = time.perf_counter()
            curves[title] = simulate(folds, arguments.cache, course)
            sizes = f"pool {len(folds[0][0])}, {len(records[0].scheme)} labels"
            print_curve(f"{title} ({sizes}, {time.perf_counter() - started:.0f} s)", curves[title])
    if arguments.fit:
        print_constants({name: curve for name, curve in curves.items() if name != "veterans"})


if __name__ == "__main__":
    main()
