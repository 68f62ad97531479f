"""Take a study's steps in this process, without a worker."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import partial

from annotations.projects.projects import ProjectInfo
from annotations.runs import results, study_rows
from annotations.spans.gold import Scope
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError
from sidu_core.models import sources
from sidu_core.models.progress import Report
from sidu_core.models.settings import Settings
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.model_shelf import ModelShelf
from sidu_workbench.inference.text_jobs import compute_and_keep
from sidu_workbench.jobs.failures import why_it_failed
from sidu_workbench.studies.design import Arm, Study
from sidu_workbench.studies.planning import Pilot, make_arm, plan_pilot
from sidu_workbench.studies.steps import run_step
from sidu_workbench.workspace.model_folders import ModelFolders


class LocalRunner:
    def __init__(self, store: Store, project: ProjectInfo) -> None:
        self._store = store
        self._project = project
        self._folders = ModelFolders(store.folder)
        self.shelf = ModelShelf(store)

    def arm(self, name: str, settings: Settings, device: str, scope: Scope) -> tuple[Arm, Pilot]:
        is_named = name in (*sources.BUILT_IN, *self._folders.names())
        if not is_named and sources.is_path(name):
            name = str(sources.local_folder(name))  # the app may go on with it, from elsewhere
        model = ModelChoice(name=name, device=device, settings=settings)
        self.shelf.fetch(name)  # first, since a download changes the stamp
        job, word_count = plan_pilot(self._store, self._project, scope, model, on_cpu=True)
        if not results.load_prediction(self._store, job.key):
            compute_and_keep(self._store, self.shelf.load(model), job, lambda _share: None)
        prediction = results.load_prediction(self._store, job.key)
        assert prediction
        return make_arm(self._store, self._project, model, prediction), Pilot(
            prediction, word_count
        )

    def run_steps(self, study: Study, report: Report, skip: Container[int] = ()) -> Iterator[int]:
        """Gives each step's number once its result, or its failure, is stored."""

        def report_progress(number: int, share: float) -> None:
            report((number + share) / study.step_count)

        store = self._store
        try:
            for number in (number for number in range(study.step_count) if number not in skip):
                if not study_rows.is_in_state(store, study.id, study_rows.IN_A_COMMAND):
                    raise SiduError("the study was stopped, taken over or deleted in the app")
                try:
                    run_step(
                        store, study, number, self.shelf.load, partial(report_progress, number)
                    )
                except StoreUnavailableError:
                    raise
                except Exception as error:
                    study_rows.save_failure(store, study.id, number, why_it_failed(error))
                report_progress(number, 1.0)
                yield number
        finally:
            with suppress(StoreUnavailableError):
                if study_rows.is_in_state(store, study.id, study_rows.IN_A_COMMAND):
                    study_rows.set_state(store, study.id, study_rows.IDLE)
