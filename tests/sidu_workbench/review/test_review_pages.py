import json
import re

from sklearn.metrics import cohen_kappa_score

from annotations.projects import documents
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from annotations.schema import Label
from annotations.spans.label_changes import change_label
from annotations.spans.operations import apply_operations
from annotations.spans.verdicts import Verdicts
from annotations.team import work
from sidu_workbench.studies.judging import to_judge
from tests.planted import records
from tests.sidu_workbench.test_pages_by_role import click, said
from tests.stored import add_document, alone, document_names
from tests.study_bench import Bench
from tests.team import Team, operation


def html(app):
    return " ".join(x.proto.body for x in app.get("html"))


def progress(app):
    return app.get("progress")[0].proto.text


def open_document(app):
    return int(app.session_state["view"]["doc"])


def test_kappa_follows_the_removal_of_another_document(served, open_page):
    answers = {
        "Ana": ["NEG", "NEG", "POS", "POS", "NEG"],
        "Ben": ["NEG", "NEG", "POS", "NEG", "POS"],
    }
    team = Team(served, [f"Text {number}." for number in range(5)])
    for name, labels in answers.items():
        for document, label in zip(team.documents, labels, strict=True):
            team.finish(name, document, labels=[label])
    for place in (4, 0):
        documents.set_removed(served, team.documents, removed=False)
        documents.set_removed(served, [team.documents[place]], removed=True)
        app = open_page("review", team.user("Rae"), part="agreement")
        cells = re.findall(r'<td class="number">(.*?)</td>', html(app))
        expected = cohen_kappa_score(*(x[:place] + x[place + 1 :] for x in answers.values()))
        assert cells[:2] == ["4", f"{expected:.2f}"]


def test_the_annotation_analysis_is_asked_for_again_once_it_is_out_of_date(served, open_page, tiny):
    bench = Bench(served, tiny(labels=("music", "sleep")), records(3))
    served.save_setting("recent_models", json.dumps([bench.model]))
    served.save_setting("model of project 1", bench.model)
    first, second, _ = ids = list(document_names(served, 1))

    def remove_only(document):
        documents.set_removed(served, ids, removed=False)
        documents.set_removed(served, [document], removed=True)

    label = bench.project.labels[0]
    for change in (
        lambda: remove_only(first),
        lambda: remove_only(second),
        lambda: change_label(served, label.id, LabelSpec(label.name, "Topic")),
    ):
        change()
        click("Analyse 2 documents")(open_page("studies", tab="annotations")).run()
        bench.work()
        assert "P, 2 documents. Gold" in said(open_page("studies", tab="annotations"))


def test_the_analysis_is_of_a_choice_made_just_before_its_button(served, open_page, tiny):
    bench = Bench(served, tiny(labels=("music", "sleep")), records(3))
    served.save_setting("recent_models", json.dumps([bench.model]))
    served.save_setting("model of project 1", bench.model)
    app = open_page("studies", tab="annotations")
    app.checkbox[0].check()
    click("Analyse 3 documents")(app).run()
    bench.work()
    assert "P, 3 documents. Gold" in said(app.run())


def test_a_dialog_outlasts_a_rerun_that_its_user_did_not_ask_for(served, open_page):
    reviewer = Team(served).user("Rae")
    app = open_page("review", reviewer, part="adjudicate")
    assert len(app.radio) == 0
    assert [radio.label for radio in click("Export the gold")(app).run().run().radio] == ["Format"]
    app = click("Password")(open_page("review", reviewer, part="adjudicate")).run().run()
    assert "Present password" in [field.label for field in app.text_input]


def test_judging_leaves_out_removed_documents_and_retired_labels(served, open_page, tiny):
    bench = Bench(served, tiny(labels=("music", "sleep")), records(4))
    study = bench.start()
    bench.work()
    passages = [passage for _, passage in to_judge(served, study)]
    app = open_page("review", part="judge")
    documents.set_removed(served, [gone := passages[0].document_id], removed=True)
    click("Valid evidence")(app).run()
    assert "its document has been removed" in said(app)
    assert len(Verdicts(served, 1)) == 0
    kept = [passage for passage in passages if passage.document_id != gone]
    assert progress(app).startswith(f"0 of {len(kept)} judged")
    with served.writing() as session:
        session.get_one(Label, retired := kept[0].label_ids[0]).is_retired = True
    kept = [passage for passage in kept if retired not in passage.label_ids]
    assert progress(app.run()).startswith(f"0 of {len(kept)} judged")
    assert f"Left out: {len(passages) - len(kept)} passages" in app.caption[-1].value


def test_alone_review_leads_through_every_annotated_document(served, open_page):
    add_document(served, "Nobody has read this.", name="bare")
    first, second = (add_document(served, x, name=x, annotator="Ana", labels=["NEG"]) for x in "ab")

    def finish_and_go_on(document):
        finishing = operation("work", document, state="submitted", gold=True)
        apply_operations(served, alone("Ana"), [finishing])
        click("Next without gold")(app).run()

    app = open_page("review")
    assert open_document(app) == first
    finish_and_go_on(first)
    assert open_document(app) == second
    assert "the only annotated document" in said(click("Next without gold")(app).run())
    finish_and_go_on(second)
    assert "No annotated document is left without gold" in said(app)
    app = open_page("review", part="queue")
    assert progress(app) == "2 of 3 documents with annotations; gold finished for 2"
    assert click("Adjudicate")(app).run().session_state["view"]["part"] == "adjudicate"


def test_disputes_come_first_and_documents_under_way_wait(served, open_page):
    team = Team(served)
    single, under_way, disputed = team.documents
    for document in team.documents:
        team.finish("Ana", document, labels=["NEG"])
    team.finish("Ben", disputed, labels=["POS"])
    work.set_state(served, under_way, Author("Ben"), "open")
    app = open_page("review", team.user("Rae"), part="adjudicate")
    for document in (disputed, single):
        assert open_document(app) == document
        team.send("Rae", operation("work", document, state="submitted", gold=True))
        click("Next without gold")(app).run()
    assert "still at work on 1 document." in said(app)


def test_a_reviewer_is_told_when_a_documents_places_are_full(served, open_page):
    team = Team(served)
    work.set_state(served, first := team.documents[0], Author("Ana"), "open")
    team.send("Ana", operation("work", first, state="skipped", reason="Not English"))
    for name in ("Ben", "Pia"):
        team.finish(name, first)
    app = click("Reopen")(open_page("review", team.user("Rae"))).run()
    assert "Nothing was changed: this document already has its 2 annotators" in said(app)
    app = click("Assign")(open_page("review", team.user("Rae"), part="adjudicate")).run()
    assert "now has 3 annotators" in said(app)
