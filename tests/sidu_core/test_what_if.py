from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidu_core import SiduError, load_classifier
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


def test_a_rewritten_text_gets_what_the_plain_model_gives_it(tiny):
    changes = [edit(SHORT, "I left early.", "The jokes are old."), edit(SHORT, " not")]
    outcome = WhatIf(load_classifier(tiny()), SHORT).outcome(changes)
    plain = PlainModel(tiny(), "The music is good, but the plot is good. The jokes are old.")
    assert outcome.probabilities["POSITIVE"] == pytest.approx(plain.probability(None, 1), abs=1e-5)


def test_only_the_changed_window_runs_and_the_others_keep_their_place(tiny, batches):
    classifier, text = load_classifier(tiny()), f"{REVIEW} {SHORT} {REVIEW.lower()}"
    first, *others = open_scorer(classifier, text).document.windows
    assert len(others) > 2
    classifier.predict(text)
    batches.clear()
    outcome = WhatIf(classifier, text).outcome([edit(text, "Then the plot falls apart. ")])
    assert [rows for rows, _ in batches] == [1]
    assert (outcome.changed_windows, outcome.windows) == (1, 1 + len(others))
    struck = 6  # tokens
    moved = [
        slice(0, first.stop - struck),
        *(slice(w.start - struck, w.stop - struck) for w in others),
    ]
    plain = PlainModel(tiny(), text.replace("Then the plot falls apart. ", "", 1), moved)
    assert outcome.probabilities["POSITIVE"] == pytest.approx(plain.probability(None, 1), abs=1e-5)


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
    folder = tiny(labels=("a", "b", "c"), problem_type="multi_label_classification")
    usual = load_classifier(folder, reading="passages")
    places = sentences(REVIEW).tolist()
    alone = [usual.predict(REVIEW[start:end]).probabilities["a"] for start, end in places]
    threshold = float(np.mean([usual.predict(REVIEW).probabilities["a"], min(alone)]))
    classifier = load_classifier(folder, reading="passages", thresholds={"a": threshold})
    found = WhatIf(classifier, REVIEW).fewest_passages("a")
    struck = [(one.start, one.end) for one in found.outcome.edits]
    assert (found.changes_it, found.is_fewest, len(struck) > 1) == (True, True, True)
    assert "a" not in classifier.predict(without(REVIEW, struck)).predicted
    for fewer in combinations(places, len(struck) - 1):
        assert "a" in classifier.predict(without(REVIEW, fewer)).predicted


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
