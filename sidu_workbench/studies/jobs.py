"""The jobs that take a study's steps, and that analyse a project's annotations."""

from functools import partial

from pydantic import BaseModel

from annotations.projects.projects import find_project
from annotations.runs import study_feed
from annotations.spans.gold import GoldChoice, Scope
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.model_shelf import ModelShelf, load_for_job
from sidu_workbench.jobs.kinds import JobKind, JobResult, RunningJob
from sidu_workbench.jobs.monitor import WithdrawnError
from sidu_workbench.studies.design import find_study
from sidu_workbench.studies.steps import run_step, score_stored
from sidu_workbench.studies.survey import survey


class StudyRequest(BaseModel, frozen=True):
    study: int
    step: int | None  # None scores all steps from what is stored


class SurveyRequest(BaseModel, frozen=True):
    """Asks for the analysis of a project's annotations."""

    model: ModelChoice
    project: str
    scope: Scope
    gold: GoldChoice


def _run_study_step(job: RunningJob, request: StudyRequest) -> JobResult:
    study = find_study(job.store, request.study)
    if study is None:
        raise WithdrawnError
    if request.step is None:
        score_stored(job.store, study, job.monitor.report)
    else:
        load_model = partial(job.kept(ModelShelf).load, monitor=job.monitor)
        run_step(job.store, study, request.step, load_model, job.monitor.yielding)
    return {}, None


def _survey(job: RunningJob, request: SurveyRequest) -> JobResult:
    model = load_for_job(job, request.model)
    project = find_project(job.store, request.project)
    assert project, "projects are never deleted"
    found = survey(job.store, project, request.scope, request.gold, model, job.monitor.report)
    return found.model_dump(mode="json"), None


# It names no model: only scoring again is ever quick enough for a pause, and that needs none.
STUDY_STEP = JobKind(
    name=study_feed.JOB_KIND,
    request=StudyRequest,
    run=_run_study_step,
    title=lambda request: f"Study {request.study}",
)
SURVEY = JobKind(
    name="survey",
    request=SurveyRequest,
    run=_survey,
    title=lambda _: "Analysing annotations",
    model_name=lambda request: request.model.name,
)
