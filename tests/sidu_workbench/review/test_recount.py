"""Whatever a team does, in any order, the page's figures equal a plain recount of what they did."""

import uuid
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotations.projects.documents import set_removed
from annotations.projects.people import GOLD, Author
from annotations.spans.layers import read_layers
from annotations.team import work, work_progress
from annotations.team.agreement import Question
from sidu_workbench.review.ui.agreement_panel import agreement_in
from tests.stored import revised
from tests.team import Team, operation

WORDS = ["one", "two", "three", "four"]
NAMES = ["Ana", "Ben", "Rae"]  # Rae is a reviewer, and so can work without being assigned
PLACES = range(3)
WANTED = 2
places, names, classes = map(st.sampled_from, (PLACES, NAMES, ["NEG", "POS"]))


@dataclass
class Work:
    """What one person did on one document."""

    state: str | None = None
    spans: list[dict] = field(default_factory=list)  # the operations that made them
    chosen: str | None = None
    labelling: str | None = None  # the last operation that set `chosen`

    @property
    def is_finished(self):
        return self.state == "submitted" or (not self.state and bool(self.spans or self.chosen))

    @property
    def marks(self):
        return [any(span["quote"] == word for span in self.spans) for word in WORDS]


def kappa(answers):
    """Cohen's, from a list of two people's answers. None where it is undefined."""
    chance = fmean(one == other for one, _ in answers for _, other in answers)
    same = fmean(one == other for one, other in answers)
    return None if chance == 1 else pytest.approx((same - chance) / (1 - chance))


class Teamwork(RuleBasedStateMachine):
    def __init__(self, store):
        super().__init__()
        self.store = store
        self.team = Team(store, [" ".join(WORDS)] * len(PLACES), uuid.uuid4().hex)
        self.project = self.team.project
        self.work = {(place, name): Work() for place in PLACES for name in [*NAMES, GOLD.name]}
        self.removed = set()

    def taken(self, place):
        own = [self.work[place, name] for name in NAMES]
        return sum(x.state == "open" or x.is_finished for x in own)

    def editable(self):
        return [
            (place, name)
            for (place, name), own in self.work.items()
            if own.state != "submitted" and (own.state or name in ("Rae", GOLD.name))
        ]

    def in_states(self, *states):
        return [key for key, x in self.work.items() if x.state in states and key[1] in NAMES]

    def send(self, name, sent):
        is_gold = name == GOLD.name
        return self.team.send("Rae" if is_gold else name, sent | {"gold": is_gold})[0].status

    def edit(self, place, name, sent):
        assert self.send(name, sent) == "saved"
        if name == GOLD.name:
            self.work[place, name].state = "open"

    def move(self, place, name, state):
        own = self.work[place, name]
        is_full = own.state == "skipped" and self.taken(place) >= WANTED
        sent = operation("work", self.team.documents[place], state=state, reason="Why")
        assert self.send(name, sent) == ("refused" if is_full else "saved")
        own.state = own.state if is_full else state

    def set_class(self, place, name, chosen):
        own, labels = self.work[place, name], [chosen] if chosen else []
        sent = self.team.labelling(self.team.documents[place], *labels, base=own.labelling)
        self.edit(place, name, sent)
        own.chosen, own.labelling = chosen, sent["id"]

    @initialize(chosen=st.lists(classes, min_size=4, max_size=4))
    def begin_with_something_to_agree_on(self, chosen):
        for key, label in zip(
            [(0, "Ana"), (0, "Ben"), (1, "Ana"), (1, "Ben")], chosen, strict=True
        ):
            self.assign(place=key[0], name=key[1])
            self.set_class(key[0], key[1], label)
            self.move(key[0], key[1], "submitted")

    @rule(place=places, name=names)
    def assign(self, place, name):
        if self.work[place, name].state != "skipped":
            work.set_state(self.store, self.team.documents[place], Author(name), "open")
            self.work[place, name].state = "open"

    @rule(place=places, name=names)
    def withdraw(self, place, name):
        if self.work[place, name].state != "submitted":
            work.set_state(self.store, self.team.documents[place], Author(name), "withdrawn")
            self.work[place, name].state = "withdrawn"

    @rule(name=names)
    def take(self, name):
        own = {place: self.work[place, name] for place in PLACES if place not in self.removed}
        waiting = [place for place, x in own.items() if x.state == "open"]
        new = [place for place, x in own.items() if not (x.state or x.is_finished)]
        offered = waiting + [place for place in new if self.taken(place) < WANTED]
        found = work.take_next(self.store, self.team.id, Author(name))
        assert found == (self.team.documents[offered[0]] if offered else None)
        if offered:
            own[offered[0]].state = "open"

    @precondition(editable)
    @rule(data=st.data(), word=st.sampled_from(WORDS))
    def mark(self, data, word):
        place, name = data.draw(st.sampled_from(self.editable()))
        self.edit(place, name, sent := self.team.span(self.team.documents[place], word, "Quote"))
        self.work[place, name].spans.append(sent)

    @precondition(editable)
    @rule(data=st.data(), chosen=st.none() | classes)
    def choose_a_class(self, data, chosen):
        place, name = data.draw(st.sampled_from(self.editable()))
        self.set_class(place, name, chosen)

    def undoable(self):
        return [key for key in self.editable() if self.work[key].spans]

    @precondition(undoable)
    @rule(data=st.data())
    def undo(self, data):
        place, name = data.draw(st.sampled_from(self.undoable()))
        self.edit(place, name, revised(self.work[place, name].spans.pop(), deleted=True))

    @precondition(lambda self: self.in_states("open"))
    @rule(data=st.data(), state=st.sampled_from(["submitted", "skipped"]))
    def submit_or_skip(self, data, state):
        place, name = data.draw(st.sampled_from(self.in_states("open")))
        self.move(place, name, state)

    @precondition(lambda self: self.in_states("skipped"))
    @rule(data=st.data(), state=st.sampled_from(["open", "submitted"]))
    def take_up_again(self, data, state):
        place, name = data.draw(st.sampled_from(self.in_states("skipped")))
        self.move(place, name, state)

    @rule(place=places, state=st.sampled_from(["open", "submitted"]))
    def finish_or_reopen_the_gold(self, place, state):
        self.move(place, GOLD.name, state)

    @rule(removed=st.sets(places, max_size=1))
    def remove_and_restore(self, removed):
        for place, document in enumerate(self.team.documents):
            set_removed(self.store, [document], removed=place in removed)
        self.removed = removed

    def finished(self):
        """For each document that is not removed, its annotators' finished work by their names."""
        return {
            place: {x: self.work[place, x] for x in NAMES if self.work[place, x].is_finished}
            for place in PLACES
            if place not in self.removed
        }

    @invariant()
    def progress_equals_a_recount(self):
        found, finished = work_progress.progress(self.store, self.team.id), self.finished()
        assert found.documents == len(finished)
        assert found.complete == sum(len(own) >= WANTED for own in finished.values())
        assert found.annotated == sum(map(bool, finished.values()))
        assert found.gold == sum(self.work[place, GOLD.name].is_finished for place in finished)
        for name in NAMES:
            own = [self.work[place, name] for place in finished]
            states = Counter(x.state or "unassigned" for x in own if x.state or x.is_finished)
            assert found.people.get(Author(name), {}) == states

    @invariant()
    def python_calls_the_same_work_finished(self):
        for place, own in self.finished().items():
            layers = read_layers(self.store, self.team.documents[place])
            assert {x.author.name for x in layers if x.is_finished and x.is_an_annotators} == {*own}

    @invariant()
    def agreement_equals_a_recount(self):
        found, finished = agreement_in(self.project), self.finished()
        shared = [self.team.documents[place] for place, own in finished.items() if len(own) > 1]
        assert [dispute.document_id for dispute in found.disputes] == shared
        quote = self.team.labels["Quote"]
        for pair in combinations(NAMES, 2):
            on_classes, on_quote, on_words = [], [], []
            for own in (own for own in finished.values() if {*pair} <= {*own}):
                one, other = (own[name] for name in pair)
                on_quote.append((bool(one.spans), bool(other.spans)))
                if one.chosen and other.chosen:
                    on_classes.append((one.chosen, other.chosen))
                both_mark = all(x.spans or x.state for x in (one, other))
                if both_mark and any(x.spans for x in own.values()):
                    on_words += zip(one.marks, other.marks, strict=True)
            for answers, measured in (
                (on_classes, found.on_labels.get(Question(None, "Sentiment"))),
                (on_quote, found.on_labels.get(Question(quote))),
                (on_words, found.on_words.get(quote)),
            ):
                of_pair = measured and measured.pairs.get(pair)
                assert bool(of_pair) == bool(answers)
                if answers:
                    assert getattr(of_pair.cohen_kappa, "value", None) == kappa(answers)


def test_progress_and_agreement_always_equal_a_recount(served):
    # Shrinking would take minutes, and a failing run is short enough to read as it is.
    quick = settings(max_examples=12, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Teamwork(served), settings=quick)
