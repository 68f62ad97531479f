"""The Teach page's calls, with the worker's jobs run in the test's own process."""

import shutil
from unittest.mock import patch

import pytest

from annotations.projects.documents import set_removed
from annotations.projects.people import Author, has_seen_heatmap
from annotations.runs import job_rows
from annotations.store import Store
from sidu_core import SiduError
from sidu_core.models.card import read_card
from sidu_core.text.freezing import text_hash
from sidu_core.training.embeddings import SentenceEncoder
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.jobs.runner import JobRunner
from sidu_workbench.teaching import calls, plans, status_calls
from tests.stored import alone, import_lines
from tests.teaching_bench import TRUTH, School


class Page:
    def __init__(self, school, store=None, name="Rae"):
        self.school, self.store, self.user = school, store or school.store, alone(name)
        self.about = {"project": school.project.id, "label": school.label("First").id}

    def status(self, **fields):
        call = status_calls.StatusCall(**self.about, **fields)
        return status_calls.status(self.store, self.user, call)

    def question(self, **fields):
        call = calls.QuestionCall(**self.about, tab=self.user.author.name, **fields)
        return calls.question(self.store, self.user, call)

    def search(self, by, **fields):
        return calls.search(self.store, self.user, calls.SearchCall(**self.about, by=by, **fields))

    def quotes(self, found):
        return [self.school.texts[x.document][x.start : x.end] for x in found.passages]


def work(store):
    """As a worker that has just started."""
    queue = JobQueue(store, JobRunner(store, "worker", JOB_KINDS).run)
    while task := queue.huey.dequeue():
        queue.huey.execute(task)


@pytest.fixture
def page(store, tiny):
    opened = Page(School(store, tiny()))
    assert not opened.question().is_ready
    assert opened.status().work.state == "running"
    work(store)
    return opened


def stretch(passage):
    return passage.model_dump(include={"document", "start", "end"})


def test_the_next_question_follows_the_answers_and_the_model_follows_a_pause(page):
    assert page.status().is_saved
    page.school.confirm("First", 3)
    assert page.quotes(page.question()) == [TRUTH["First"]]
    status = page.status()
    assert (status.is_saved, status.work) == (False, None)
    assert [(x.answers, x.yes) for x in status.labels] == [(3, 3), (0, 0)]
    page.status(is_idle=True)
    work(page.store)
    assert page.status().is_saved
    assert page.status().version != status.version


def test_two_reviewers_are_asked_different_passages_and_a_skipped_one_stays_away(page):
    [mine], [theirs] = page.question().passages, Page(page.school, name="Pia").question().passages
    assert stretch(theirs) != stretch(mine)
    assert stretch(page.question(skipped=[stretch(mine)]).passages[0]) not in map(
        stretch, (mine, theirs)
    )


def test_being_asked_counts_as_having_seen_the_models_output(page):
    [asked] = page.question().passages
    with page.store.reading() as session:
        seen = [
            x
            for x, text in page.school.texts.items()
            if has_seen_heatmap(session, Author("Rae"), text_hash(text))
        ]
    assert seen == [asked.document]


def test_a_removed_document_is_never_asked_about_and_a_new_one_joins(page):
    page.question()
    set_removed(page.store, list(page.school.texts), removed=True)
    assert page.question().passages == []
    import_lines(page.store, {"name": "new", "text": "A new text."})
    assert page.status().texts_in_use == 0
    work(page.store)
    assert page.quotes(page.question()) == ["A new text."]


def test_questions_come_while_texts_are_still_being_encoded(page):
    encoded = sorted((page.store.folder / "embeddings").glob("*/*"))
    for file in encoded[2:]:
        file.unlink()
    status = page.status()
    assert (status.texts_in_use, status.texts, status.work.state) == (2, 24, "running")
    assert len(page.question().passages) == 1
    work(page.store)
    assert page.status().texts_in_use == 24


def test_a_search_by_words_finds_every_passage_page_by_page(page):
    expected = sum(text.count(TRUTH["First"]) for text in page.school.texts.values())
    with patch.object(calls, "_HITS_AT_ONCE", expected - 1):
        first = page.search("words", query='USIC "is  good"')
        second = page.search("words", query='USIC "is  good"', offset=first.next_offset)
    assert (first.total, second.next_offset) == (expected, None)
    assert page.quotes(first) + page.quotes(second) == [TRUTH["First"]] * expected
    assert page.search("words", query="music asleep").total == 0
    assert page.search("words", query="(.*").total == 0


def test_a_search_by_meaning_by_likeness_and_among_the_answers(page):
    with patch.object(calls, "_WAIT_SECONDS", 0.05):
        assert not page.search("meaning", query="My friend fell asleep.").is_ready
    work(page.store)
    found = page.search("meaning", query="My friend fell asleep.")
    assert page.quotes(found)[0] == TRUTH["Second"]
    alike = page.search("likeness", like=stretch(found.passages[0]))
    assert page.quotes(alike)[0] == TRUTH["Second"]
    assert stretch(found.passages[0]) not in map(stretch, alike.passages)
    page.school.say(found.passages[0].document, "fell asleep", "First", False, by="Pia")
    [answered] = page.search("answers").passages
    assert (answered.is_valid, answered.by) == (False, "Pia")
    own = [x.text for x in answered.words if answered.start <= x.start < answered.end]
    assert own == ["fell", "asleep"]


def test_a_document_that_cannot_be_read_is_named_and_holds_up_no_other(page):
    import_lines(page.store, {"name": "odd one", "text": "Unreadable."})
    page.status()
    with patch.object(SentenceEncoder, "passages", side_effect=SiduError("it has no tokens")):
        work(page.store)
    status = page.status()
    assert (status.notes, status.work) == (["odd one is left out: it has no tokens."], None)
    plans.start(page.store, plans.plan_reading(page.store, 1))
    work(page.store)
    assert page.status().notes == []


def test_an_update_reads_what_was_answered_and_all_that_the_last_model_had(page):
    import_lines(page.store, {"name": "new", "text": "A new and long text. " * 30})
    page.school.say(max(page.school.texts), "A new and long text.", "First", True)
    for _ in range(2):
        plans.start(page.store, plans.plan_update(page.store, 1))
        work(page.store)
        assert read_card(page.school.folder).settings["texts"] == 25
        shutil.rmtree(page.store.folder / "embeddings")  # as after a restore
        page.school.confirm("First", 1)


def test_work_that_was_stopped_waits_until_someone_asks_for_it(page):
    import_lines(page.store, {"name": "new", "text": "A new text."})
    page.status()
    job_rows.cancel(page.store, plans.plan_reading(page.store, 1).key)
    assert page.status().work.state == "stopped"
    assert page.status(retries=True).work.state == "running"


def test_a_worker_on_another_host_hands_over_its_texts_and_its_model(postgres_url, tiny, tmp_path):
    web, other = (Store(tmp_path / name, postgres_url) for name in ("web", "other"))
    page = Page(School(web, tiny()))
    page.status()
    work(other)
    shutil.rmtree(other.folder / "embeddings")
    assert len(page.question().passages) == 1
    status = page.status()
    assert (status.texts_in_use, status.is_saved) == (24, True)
