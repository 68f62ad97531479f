"""Plan the results that one document needs under one model, and score those that are stored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.projects.documents import DocumentInfo, get_text
from annotations.runs import job_rows, results
from annotations.spans.gold import Gold
from annotations.store import Store
from sidu_core.explainers import EXPLAINERS
from sidu_core.explanation import Explanation, Prediction
from sidu_core.metrics import plausibility
from sidu_core.metrics.annotator_agreement import ceiling
from sidu_core.text import segments
from sidu_core.text.ranges import Ranges, as_ranges, inside
from sidu_workbench.inference import plans
from sidu_workbench.jobs.planned_job import PlannedJob
from sidu_workbench.studies.design import RANDOM, Arm, Design
from sidu_workbench.studies.measuring import Measured, Views, Yardstick, top_tokens
from sidu_workbench.studies.step_scores import PairScore, StepScore

_DIGITS = 6


@dataclass(frozen=True)
class Case:
    design: Design
    arm: Arm
    document: DocumentInfo
    gold: Gold

    @cached_property
    def evidence(self) -> dict[str, Ranges]:
        """By the model's label."""
        found = {x: self.gold.ranges(ids) for x, ids in self.design.targets(self.arm).items()}
        return {label: ranges for label, ranges in found.items() if len(ranges)}

    @property
    def predicting(self) -> PlannedJob:
        text_hash, model = self.document.text_hash, self.arm.model
        key = plans.prediction_key(text_hash, model, self.arm.stamp)
        return plans.prediction_job(key, text_hash, model)

    def is_correct(self, prediction: Prediction, label: str) -> bool:
        threshold = self.arm.thresholds.get(label)
        is_predicted = (
            label == prediction.most_likely
            if threshold is None
            else prediction.probabilities[label] >= threshold
        )
        return is_predicted and bool({*self.arm.matches[label]} & {*self.gold.labels})

    def explaining(self, prediction: Prediction, method: str, label: str) -> PlannedJob | None:
        if method == RANDOM:
            return None
        explainer = EXPLAINERS[method]
        options = explainer.choose_options("paper", self.design.methods[method])
        return plans.plan_explanation(
            self.document.text_hash,
            self.arm.model,
            prediction,
            explainer,
            options,
            label,
            self.design.seed,
        )

    def testing(self, prediction: Prediction, method: str, label: str) -> PlannedJob | None:
        """Faithfulness is that to a decision, so a label that the model rejects has none."""
        if not (self.design.faithfulness and self.is_correct(prediction, label)):
            return None
        job = self.explaining(prediction, method, label)
        return plans.plan_faithfulness(
            self.document.text_hash,
            self.arm.model,
            prediction,
            label,
            job.key if job else None,
            self.design.seed,
        )

    def missing(self, store: Store, prediction: Prediction, method: str) -> list[PlannedJob]:
        """In the order in which they can be computed."""
        plans = (self.explaining, self.testing)
        jobs = [
            job for plan in plans for x in self.evidence if (job := plan(prediction, method, x))
        ]
        known = job_rows.statuses(store, [job.key for job in jobs]) if jobs else {}
        done = {key for key, status in known.items() if status.state == job_rows.DONE}
        return [job for job in jobs if job.key not in done]


class CaseScorer:
    """Loads each explanation once, for its own step and for the others' rank agreement."""

    def __init__(
        self,
        store: Store,
        case: Case,
        prediction: Prediction,
        rationale_words: int,
        *,
        learnt_from: bool,
    ) -> None:
        self._store = store
        self._case = case
        self._prediction = prediction
        self._rationale_words = rationale_words
        self._learnt_from = learnt_from
        self._text = get_text(store, case.document.text_hash)
        self._loaded: dict[tuple[str, str], tuple[Explanation, Views] | None] = {}

    def score(self, method: str) -> tuple[StepScore, bool]:
        """Also says whether all was there. A label that is not explained yet is left out."""
        case, pairs, shifted, is_complete = self._case, [], [], True
        seconds = self._prediction.seconds_per_pass
        for label, rationales in case.evidence.items():
            yardstick = self._yardstick(rationales)
            if method == RANDOM:
                measured = self._baseline(yardstick, label)
                about = self._about_baseline(yardstick, label)
            elif loaded := self._load(method, label):
                measured = yardstick.measure(loaded[1], label)
                about = self._about(method, label, yardstick, *loaded)
                seconds += loaded[0].seconds
            else:
                is_complete = False
                continue
            if job := case.testing(self._prediction, method, label):
                faithfulness = results.load_record(self._store, job.key)
                measured.values |= faithfulness or {}
                is_complete &= faithfulness is not None
            if measured.precisions is not None:
                shifted.append(measured.precisions)
            pair = {
                "label": label,
                "correct": case.is_correct(self._prediction, label),
                "values": {name: round(float(x), _DIGITS) for name, x in measured.values.items()},
                "undefined": measured.undefined,
            }
            pairs.append(PairScore.model_validate(pair | about))
        score = StepScore(
            pairs=tuple(pairs),
            seconds=round(seconds, 4) if method != RANDOM and is_complete else None,
            device=self._prediction.device,
            learnt_from=self._learnt_from,
            precisions=np.sum(shifted, axis=0).round(_DIGITS).tolist() if shifted else (),
        )
        return score, is_complete

    def _yardstick(self, rationales: Ranges) -> Yardstick:
        design, text_hash = self._case.design, self._case.document.text_hash
        return Yardstick(text_hash, rationales, design.scoring, self._rationale_words, design.seed)

    def _load(self, method: str, label: str) -> tuple[Explanation, Views] | None:
        if (method, label) not in self._loaded:
            job = self._case.explaining(self._prediction, method, label)
            found = job and results.find_explanation(self._store, job.key, self._text)
            scoring = self._case.design.scoring
            self._loaded[method, label] = (found, Views.of(found, scoring)) if found else None
        return self._loaded[method, label]

    def _about(
        self, method: str, label: str, yardstick: Yardstick, explanation: Explanation, views: Views
    ) -> dict[str, object]:
        others = {x: self._load(x, label) for x in self._case.design.methods if x != method}
        agreement = {
            name: round(found, _DIGITS)
            for name, other in others.items()
            if other and (found := views.chosen.agreement(other[1].chosen)) is not None
        }
        is_correct = self._case.is_correct(self._prediction, label)
        return {
            "warning": " ".join(explanation.warnings),
            "agreement": agreement,
            "top_tokens": top_tokens(explanation) if is_correct else (),
            "passages": yardstick.passages(views.sentences) if is_correct else (),
        }

    def _about_baseline(self, yardstick: Yardstick, label: str) -> dict[str, object]:
        if not self._case.is_correct(self._prediction, label):
            return {}
        sentences, unread = segments.sentences(self._text), as_ranges(self._prediction.unread)
        return {"passages": yardstick.random_passages(sentences[~inside(sentences, unread)], label)}

    def _baseline(self, yardstick: Yardstick, label: str) -> Measured:
        words, unread = segments.words(self._text), as_ranges(self._prediction.unread)
        read, case = words[~inside(words, unread)], self._case
        measured = yardstick.baseline(read, label)
        people = case.gold.each_persons(case.arm.matches[label])
        measured.values |= {
            f"people_{x}": y for x, y in ceiling(read, people, case.design.scoring.w).items()
        }
        share = plausibility.unread_evidence(words, unread, yardstick.rationales)
        if not isinstance(share, plausibility.Undefined):
            measured.values["unread_evidence"] = share
        return measured
