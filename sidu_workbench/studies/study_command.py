"""Carry out `sidu study` without a worker. The Studies page shows what it stores."""

import json
import sys
import time
from collections.abc import Sequence

from annotations.projects.documents import splits
from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from annotations.runs import study_rows
from annotations.spans.gold import Scope, span_authors
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.explanation import check_thresholds
from sidu_core.models.settings import Settings
from sidu_workbench.inference.thresholds import ThresholdFlags, saved_thresholds
from sidu_workbench.result_tables import as_text, in_one_file
from sidu_workbench.studies import planning, wording
from sidu_workbench.studies.design import Arm, Design, Study, list_studies
from sidu_workbench.studies.json_output import method_lines
from sidu_workbench.studies.judging import judged_precision
from sidu_workbench.studies.local_runner import LocalRunner
from sidu_workbench.studies.planning import Pilot
from sidu_workbench.studies.summary_tables import tables_of
from sidu_workbench.terminal.messages import progress_bar, say

_SECONDS_BETWEEN_LINES = 60.0


class StudyCommand:
    def __init__(self, store: Store, project: ProjectInfo) -> None:
        self._store = store
        self._project = project
        self._runner = LocalRunner(store, project)

    def scope(self, split: str | None, max_words: int | None, seed: int) -> Scope:
        known = splits(self._store, self._project.id)
        if split is not None and split not in known:
            raise SiduError(self._lacks("split", split, known))
        return Scope(split=split, max_words=max_words, seed=seed)

    def label_ids(self, names: Sequence[str]) -> tuple[int, ...]:
        ids = {label.name: label.id for label in self._project.labels}
        if unknown := [name for name in names if name not in ids]:
            raise SiduError(self._lacks("label", unknown[0], list(ids)))
        return tuple(sorted({ids[name] for name in names}))

    def author(self, name: str, prefers_model: bool) -> Author:
        known = span_authors(self._store, self._project.id)
        alike = [author for author in known if name in (author.name, str(author))]
        if not alike:
            raise SiduError(self._lacks("annotator", name, list(map(str, known))))
        return alike[-1] if prefers_model else alike[0]

    def arms(
        self,
        models: Sequence[str],
        readings: Sequence[Settings],
        device: str,
        scope: Scope,
        matches: Sequence[str],
        thresholds: ThresholdFlags,
    ) -> tuple[tuple[Arm, ...], list[Pilot]]:
        """A match or a threshold goes to each model that has its label."""
        matched = dict(map(self._parse_match, matches))
        found = [
            self._runner.arm(name, settings, device, scope)
            for name in dict.fromkeys(models)
            for settings in readings
        ]
        known = dict.fromkeys(x for _, pilot in found for x in pilot.prediction.probabilities)
        if unknown := [name for name in (*matched, *thresholds.given) if name not in known]:
            raise SiduError(f"no model has the label {unknown[0]}; they have {', '.join(known)}")
        by_model = {arm.model.name: arm for arm, _ in found}
        saved = {
            name: thresholds.choose(name, x.thresholds, saved_thresholds(self._store, x.weights))
            for name, x in by_model.items()
        }
        arms = []
        for arm, pilot in found:
            name, labels = arm.model.name, pilot.prediction.probabilities
            own = arm.matches | {label: ids for label, ids in matched.items() if label in labels}
            if not own:
                raise SiduError(
                    f"none of the labels of {name} ({', '.join(labels)}) is named like one of "
                    f"{self._project.name}'s; say which they are with --match MODEL_LABEL=LABEL"
                )
            changes = saved[name] | {x: p for x, p in thresholds.given.items() if x in labels}
            changed = {
                "matches": own,
                "thresholds": check_thresholds(name, arm.thresholds, changes),
            }
            arms.append(arm.model_copy(update=changed))
        return tuple(arms), [pilot for _, pilot in found]

    def carry_out(self, design: Design, pilots: list[Pilot], name: str) -> Study:
        store, project = self._store, self._project
        plan = planning.forecast(store, project, design, pilots)
        study = planning.create_study(
            store, project, design, study_rows.IN_A_COMMAND, plan.seconds, name=name
        )
        say(wording.about_forecast(plan), *study.sample.notes)
        next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        try:
            with progress_bar("Explaining") as progress:
                for number in self._runner.run_steps(study, progress):
                    if not sys.stderr.isatty() and time.monotonic() > next_line:
                        say(f"Step {number + 1:,} of {study.step_count:,} is done.")
                        next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        except KeyboardInterrupt:
            say("Stopped. The same command goes on from what was stored.")
            raise
        self._remove_repeated(study)
        return study

    def report(self, study: Study, table_format: str | None) -> None:
        """Without a format, as JSON."""
        tables = tables_of(self._store, study)
        if failures := tables.failures():
            if not any(row.pairs for row in tables.summary.explainers):
                raise SiduError(f"every document failed: {tables.summary.failures[0][1].failure}")
            say(as_text(failures).rstrip())
        say(*tables.caveats, *wording.remarks(study.design, tables.summary))
        if table_format is None:
            print(*map(json.dumps, method_lines(tables)), sep="\n")
            return
        every = tables.every(wording.facts(study, self._project))
        every += filter(None, [judged_precision(self._store, study, tables.caveats)])
        print(in_one_file(every, table_format), end="")

    def _remove_repeated(self, study: Study) -> None:
        done = study_rows.tally(self._store, study.id).complete
        for other in list_studies(self._store, self._project.id):
            is_repeated = other.id < study.id and other.is_repeated_by(study)
            if is_repeated and study_rows.tally(self._store, other.id).complete <= done:
                study_rows.remove(self._store, other.id)

    def _parse_match(self, assignment: str) -> tuple[str, tuple[int, ...]]:
        own, _, label = map(str.strip, assignment.partition("="))
        if not own or not label:
            raise SiduError(f"write the match {assignment} as MODEL_LABEL=LABEL")
        return own, self.label_ids([label])

    def _lacks(self, kind: str, name: str, known: Sequence[str]) -> str:
        return f"{self._project.name} has no {kind} {name}; it has: {', '.join(known) or 'none'}"
