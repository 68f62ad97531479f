from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidu_core.text.segments import sentences
from sidu_core.text.terms import NEGATED, count_terms, find_terms
from tests.plain_terms import plain_terms

PIECES = ["not", "Not", "kein", "claim", "Prüfung", "a", "2015", "17b", ",", ".", "(", "-", "ß"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join), max_size=4))
def test_the_counts_equal_a_plain_count_of_each_phrase_alone(phrases):
    counts = count_terms(phrases)
    assert counts.shape[0] == len(phrases)
    for row, phrase in zip(counts.toarray(), phrases, strict=True):
        expected = Counter(bucket for buckets, _ in plain_terms(phrase) for bucket in buckets)
        assert {bucket: row[bucket] for bucket in np.flatnonzero(row)} == expected


@pytest.mark.parametrize(
    ("phrase", "negated"),
    [
        ("He is a refugee.", 0),
        ("He is not a refugee.", 2),
        ("He is not a citizen, but a refugee.", 2),
        ("Case No. 12 is closed.", 0),
        ("Not one two three four five six seven eight nine.", 7),
    ],
)
def test_a_negator_governs_the_next_words_of_its_clause(phrase, negated):
    assert count_terms([phrase]).toarray()[0, NEGATED].sum() == negated


def test_no_term_reaches_into_the_next_sentence():
    text = "It is not\n\nGranted here"
    together = find_terms(text, sentences(text)).by_passage()
    assert (together != count_terms(["It is not", "Granted here"])).nnz == 0
