import pytest

from annotations.projects import documents
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec, set_guidelines
from annotations.schema import Label
from annotations.spans.fingerprint import annotation_fingerprint
from annotations.spans.label_changes import change_label
from annotations.spans.operations import apply_operations
from annotations.team import accounts, work
from annotations.upkeep import backups
from annotations.upkeep.purging import purge
from tests.stored import alone, import_lines
from tests.team import TEXT, operation

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize("for_agreement", [False, True])
def test_every_change_that_can_move_a_figure_gives_a_new_fingerprint(team, url, for_agreement):
    store, (first, second, third) = team.store, team.documents

    def retire():
        with store.writing() as session:
            session.get_one(Label, team.labels["POS"]).is_retired = True

    def swap_the_removed():
        documents.set_removed(store, [third], removed=False)
        documents.set_removed(store, [second], removed=True)

    def restore_and_mark_something_else():
        backups.restore(
            store.folder.parent / "backup.zip", store.folder, url
        ).store.engine.dispose()
        team.send("Rae", team.span(first, "weak"))

    def back_up_and_mark():
        backups.back_up(store, store.folder.parent / "backup.zip")
        team.send("Rae", team.span(first, "dull"))

    changes = [
        lambda: team.finish("Ana", first, "dull"),
        lambda: documents.set_removed(store, [third], removed=True),
        swap_the_removed,
        lambda: purge(store, team.id, second),
        back_up_and_mark,
        restore_and_mark_something_else,
        lambda: import_lines(store, {"name": "doc 1", "text": TEXT, "labels": ["NEG"]}),
        lambda: work.set_state(store, first, Author("Imported"), "open"),
        lambda: work.set_state(store, first, Author("Ana"), "open"),
        lambda: change_label(store, team.labels["Quote"], LabelSpec("Quote", "Sentiment")),
        retire,
        lambda: apply_operations(store, alone("Benny"), [team.span(first, "dull")]),
        lambda: accounts.take_over_work(store, "Ben", "Benny"),
    ]
    seen = [annotation_fingerprint(store, team.id, for_agreement=for_agreement)]
    for number, change in enumerate(changes):
        change()
        seen.append(annotation_fingerprint(store, team.id, for_agreement=for_agreement))
        assert seen[-1] not in seen[:-1], number


def test_adjudicating_and_work_under_way_do_not_have_agreement_computed_again(team):
    store, (first, second, _) = team.store, team.documents
    team.finish("Ana", first, "dull")
    before = annotation_fingerprint(store, team.id, for_agreement=True)
    work.set_state(store, second, Author("Ana"), "open")
    team.send("Ana", team.span(second, "dull"))
    finishing = operation("work", first, state="submitted", gold=True)
    team.send("Rae", team.span(first, "dull", gold=True), finishing)
    set_guidelines(store, team.id, "Mark little.")
    assert annotation_fingerprint(store, team.id, for_agreement=True) == before
