import zipfile
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.exchange.formats.corpora.zaidan import read_review
from annotations.exchange.records import Remarks
from sidu_core import SiduError, load_classifier
from sidu_core.models import reading
from sidu_core.models.classifier import open_scorer
from sidu_core.text.segments import sentences
from sidu_core.what_if import Edit, WhatIf, apply_edits, smallest_set
from tests.plain_model import PlainModel
from tests.tiny_models import REVIEW, SHORT


def edit(text, quote, new=""):
    return Edit(start=text.index(quote), end=text.index(quote) + len(quote), text=new)


def without(text, ranges):
    for start, end in sorted(ranges, reverse=True):
        text = text[:start] + text[end:]
    return text


def multi_label(tiny, text, **settings):
    """A model that finds the label `a` in the text, but not once enough is struck out."""
    folder = tiny(labels=("a", "b", "c"), problem_type="multi_label_classification")
    usual = load_classifier(folder, **settings)
    alone = [usual.predict(text[a:b]).probabilities["a"] for a, b in sentences(text).tolist()]
    threshold = float(np.mean([usual.predict(text).probabilities["a"], min(alone)]))
    return load_classifier(folder, thresholds={"a": threshold}, **settings)


def test_a_rewritten_text_gets_what_the_plain_model_gives_it(tiny):
    changes = [edit(SHORT, "I left early.", "The jokes are old."), edit(SHORT, " not")]
    outcome = WhatIf(load_classifier(tiny()), SHORT).outcome(changes)
    plain = PlainModel(tiny(), "The music is good, but the plot is good. The jokes are old.")
    assert outcome.probabilities["POSITIVE"] == pytest.approx(plain.probability(None, 1), abs=1e-5)


def test_a_provisional_answer_runs_one_window_and_the_final_one_cuts_them_afresh(tiny, batches):
    classifier, text = load_classifier(tiny()), f"{REVIEW} {SHORT} {REVIEW.lower()}"
    first, second, *others = open_scorer(classifier, text).document.windows
    assert len(others) > 1
    classifier.predict(text)
    batches.clear()
    early, changes = [], [edit(text, "My friend fell asleep twice. ")]
    final = WhatIf(classifier, text).outcome(changes, lambda x: early.append((x, [*batches])))
    [(outcome, batches_by_then)] = early
    assert [rows for rows, _ in batches_by_then] == [1]
    assert (outcome.changed_windows, outcome.windows) == (1, 2 + len(others))
    struck = 6  # tokens
    moved = [
        first,
        slice(second.start, second.stop - struck),
        *(slice(w.start - struck, w.stop - struck) for w in others),
    ]
    plain = PlainModel(tiny(), text.replace("My friend fell asleep twice. ", "", 1), moved)
    assert outcome.probabilities["POSITIVE"] == pytest.approx(plain.probability(None, 1), abs=1e-5)
    imported = load_classifier(tiny()).predict(text.replace("My friend fell asleep twice. ", "", 1))
    assert final.probabilities == pytest.approx(imported.probabilities, abs=1e-6)
    assert final.probabilities != pytest.approx(outcome.probabilities, abs=1e-6)


@pytest.mark.parametrize("how", ["auto", "passages"])
def test_every_sentence_struck_out_gives_what_the_same_text_imported_gives(tiny, how):
    text = f"{REVIEW} See Mr. Old. and so on\n\n{SHORT} {REVIEW.lower()}"
    asking = WhatIf(load_classifier(tiny(), reading=how), text)
    fresh = load_classifier(tiny(), reading=how)
    for start, end in sentences(text).tolist():
        outcome = asking.outcome([Edit(start=start, end=end)], lambda _provisional: None)
        imported = fresh.predict(without(text, [(start, end)]))
        assert outcome.probabilities == pytest.approx(imported.probabilities, abs=1e-6)


def test_a_review_whose_decision_turns_on_where_the_windows_lie(sentiment, data):
    with zipfile.ZipFile(data / "zaidan-tagged.zip") as archive:
        [name] = (name for name in archive.namelist() if name.endswith("/negR_008.txt"))
        text = read_review("negR_008.txt", archive.read(name).decode(), Remarks()).text
    quotes = ("ever-reliable swedish", "unable to find true notes")
    struck = [(a, b) for a, b in sentences(text).tolist() if any(x in text[a:b] for x in quotes)]
    provisional = []
    edits = [Edit(start=start, end=end) for start, end in struck]
    outcome = WhatIf(sentiment, text).outcome(edits, provisional.append)
    assert [early.predicted for early in provisional] == [("POSITIVE",)]
    assert outcome.predicted == ("NEGATIVE",)
    assert outcome.probabilities["NEGATIVE"] == pytest.approx(0.58, abs=0.01)
    imported = sentiment.predict(without(text, struck))
    assert outcome.probabilities == pytest.approx(imported.probabilities)


def test_places_move_with_the_edits_and_through_freezing():
    edits = [Edit(start=1, end=3, text="e\u0301\r\n"), Edit(start=5, end=7)]
    assert apply_edits("abcdefgh", edits, [0, 1, 2, 4, 6, 7]) == ("aé\ndeh", [0, 1, 3, 4, 5, 5])


@pytest.mark.parametrize(
    ("ranges", "cause"),
    [([(0, 5), (4, 8)], "overlap"), ([(3, 999)], "outside"), ([(0, len(SHORT))], "nothing")],
)
def test_edits_that_make_no_sense_are_refused(tiny, ranges, cause):
    with pytest.raises(SiduError, match=cause):
        WhatIf(load_classifier(tiny()), SHORT).outcome([Edit(start=a, end=b) for a, b in ranges])


@given(st.lists(st.integers(-4, 9), min_size=1, max_size=9), st.integers(1, 25))
def test_the_search_finds_a_set_of_which_none_can_be_spared(weights, needed):
    def works(places):
        return sum(weights[place] for place in places) >= needed

    found = smallest_set(len(weights), works, is_ordered=False)
    assert works(found) if found else not works(range(len(weights)))
    assert not any(works({*found} - {one}) for one in found)


def test_no_smaller_set_exists_where_the_search_says_fewest(tiny):
    classifier = multi_label(tiny, REVIEW, reading="passages")
    places = sentences(REVIEW).tolist()
    found = WhatIf(classifier, REVIEW).fewest_passages("a")
    struck = [(one.start, one.end) for one in found.outcome.edits]
    assert (found.changes_it, found.is_fewest, len(struck) > 1) == (True, True, True)
    assert "a" not in classifier.predict(without(REVIEW, struck)).predicted
    for fewer in combinations(places, len(struck) - 1):
        assert "a" in classifier.predict(without(REVIEW, fewer)).predicted


def test_the_search_reports_what_the_imported_text_gets_and_needs_every_passage(tiny):
    text = f"{REVIEW} {SHORT}"
    classifier = multi_label(tiny, text)
    found = WhatIf(classifier, text).fewest_passages("a")
    struck = [(one.start, one.end) for one in found.outcome.edits]
    imported = classifier.predict(without(text, struck))
    assert found.changes_it
    assert found.outcome.probabilities == pytest.approx(imported.probabilities, abs=1e-6)
    for fewer in combinations(struck, len(struck) - 1):
        assert "a" in classifier.predict(without(text, fewer)).predicted


def test_the_search_claims_no_minimum_where_the_sentences_left_split_differently(tiny, monkeypatch):
    classifier = multi_label(tiny, REVIEW, reading="passages")
    split = reading.sentences

    def joining_the_first_two(text):
        own = split(text)
        is_whole = text == REVIEW or len(own) < 2
        return own if is_whole else np.vstack([[own[0, 0], own[1, 1]], own[2:]])

    monkeypatch.setattr(reading, "sentences", joining_the_first_two)
    found = WhatIf(classifier, REVIEW).fewest_passages("a")
    struck = [(one.start, one.end) for one in found.outcome.edits]
    assert len(struck) > 1
    assert not found.is_fewest
    assert "a" not in classifier.predict(without(REVIEW, struck)).predicted


def test_the_real_model_changes_its_mind_on_the_text_without_the_passages(sentiment):
    text = "The film is a dreadful, boring mess. It opens on Friday. The music is lovely."
    asking = WhatIf(sentiment, text)
    found = asking.fewest_passages("NEGATIVE")
    [struck] = found.outcome.edits
    assert text[struck.start : struck.end] == "The film is a dreadful, boring mess."
    assert sentiment.predict(text[struck.end :]).probabilities == pytest.approx(
        found.outcome.probabilities
    )
    assert not WhatIf(sentiment, "It is awful. It is dull.").fewest_passages("NEGATIVE").changes_it
    with pytest.raises(SiduError, match="nothing to overturn"):
        asking.fewest_passages("POSITIVE")
