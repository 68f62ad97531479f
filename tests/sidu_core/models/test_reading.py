import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidu_core import SiduError, load_classifier
from sidu_core.metrics.plausibility import Undefined, unread_evidence
from sidu_core.models.reading import read
from sidu_core.models.settings import PARAGRAPH_READINGS, Settings
from sidu_core.text.cleaning import clean
from sidu_core.text.ranges import as_ranges, inside, touched
from sidu_core.text.segments import words
from tests.plain_model import PlainModel
from tests.tiny_models import ENCODERS, REVIEW

# A token for each letter and each full stop: paragraphs of 3, 6, 2, 4 and 3 tokens.
TEXT = "a b.\n\nc d!\ne f!\n\ng.\n\nh i j.\n\nk l."


@pytest.fixture(scope="module")
def encoders(tiny):
    return {kind: load_classifier(tiny(kind))._model.encoder for kind in ("bert", "roberta")}


@pytest.fixture
def seen(encoders):
    def letters(text, window, **settings):
        ranges = read(text, encoders["bert"], Settings(**settings), window).tokens.ranges
        return "".join(text[start:end] for start, end in ranges)

    return letters


@pytest.mark.parametrize(
    ("window", "settings", "expected"),
    [
        (10, {"reading": "first"}, "ab.cd!ef!"),
        (8, {"reading": "first"}, "ab."),  # the next paragraph would fit a window of its own
        (2, {"reading": "first"}, "ab"),
        (10, {"reading": "first", "paragraphs": 1}, "ab."),
        (10, {"reading": "last"}, "g.hij.kl."),
        (10, {"reading": "last", "paragraphs": 1}, "kl."),
        (10, {"reading": "first-last"}, "ab.hij.kl."),
        (16, {"reading": "first-last"}, "ab.g.hij.kl."),
        (17, {"reading": "first-last", "paragraphs": 1}, "ab.kl."),
        (18, {"reading": "first-last"}, "ab.cd!ef!g.hij.kl."),
        (18, {"reading": "random"}, "ab.cd!ef!g.hij.kl."),
        (5, {"reading": "truncate"}, "ab.cd"),
        (5, {"reading": "truncate", "max_tokens": 11}, "ab.cd!ef!g."),
    ],
)
def test_what_each_reading_takes(seen, window, settings, expected):
    assert seen(TEXT, window, **settings) == expected


@pytest.mark.parametrize(
    ("reading", "expected"),
    [("first", "a.Bc!De!"), ("last", "De!Fg!Hi!"), ("first-last", "a.Bc!Hi!")],
)
def test_a_paragraph_that_exceeds_the_window_is_cut_at_a_sentence_end(seen, reading, expected):
    assert seen("a.\n\nB c! D e! F g! H i!", 10, reading=reading) == expected


def test_the_random_reading_follows_its_seed_and_keeps_the_order(seen):
    picks = [seen(TEXT, 18, reading="random", paragraphs=1, seed=seed) for seed in range(40)]
    assert set(picks) == {"ab.", "cd!ef!", "g.", "hij.", "kl."}
    assert picks[3] == seen(TEXT, 18, reading="random", paragraphs=1, seed=3)
    for seed in range(10):
        letters = [c for c in seen(TEXT, 10, reading="random", seed=seed) if c.isalpha()]
        assert letters == sorted(letters)


@given(
    st.lists(
        st.sampled_from(["good", "Größe", "😀", ".", ")", " ", "\n", "\n\n", "....", "x" * 41])
    ),
    st.sampled_from([*PARAGRAPH_READINGS, "truncate", "windows"]),
    st.integers(8, 30),
    st.booleans(),
    st.sampled_from(["bert", "roberta"]),
)
def test_every_word_is_read_or_counted_as_unread(encoders, parts, reading, window, cleaned, kind):
    text = f"The {''.join(parts)}"
    document = read(text, encoders[kind], Settings(reading=reading, clean=cleaned), window)
    was_read = touched(words(text), document.tokens.ranges)
    assert (was_read != inside(words(text), document.unread)).all()
    assert max(w.stop - w.start for w in document.windows) <= window
    assert reading == "windows" or len(document.windows) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Scope" + "." * 50 + "5", "Scope 5"),
        ("Name: ______ Date: ___, so.. a__b", "Name: Date: , so.. a__b"),
        ("Wait... what", "Wait what"),
        ("a...___b", "a b"),
        (f"a ({'x' * 41}) b {'y' * 41} ({'z' * 40}).", f"a () b ({'z' * 40})."),
        ("法" * 50, "法" * 50),
    ],
)
def test_cleaning(text, expected):
    cleaned = clean(text)
    assert cleaned.text == expected
    assert all(text[at] == c for at, c in zip(cleaned.origins, expected, strict=True) if c != " ")


@pytest.mark.parametrize("kind", ENCODERS)
def test_the_model_sees_a_cleaned_text_as_if_it_had_been_typed_so(tiny, kind):
    dirty = f"The music.......is good {'q' * 41} ______ and dull"
    found = load_classifier(tiny(kind), clean=True).predict(dirty)
    expected = PlainModel(tiny(kind), "The music is good and dull").probability(None, 1)
    assert found.probabilities["POSITIVE"] == pytest.approx(expected, abs=1e-5)
    assert [dirty[a:b] for a, b in found.unread] == [".......", f"{'q' * 41} ______"]
    assert found.unread_share == 14 / 20


@pytest.mark.parametrize("pooling", ["mean", "max"])
@pytest.mark.parametrize("problem", [None, "multi_label_classification"])
def test_both_poolings_for_both_kinds_of_model(tiny, encoders, problem, pooling):
    folder = tiny(labels=("a", "b", "c"), problem_type=problem)
    plain = PlainModel(
        folder, REVIEW, read(REVIEW, encoders["bert"], Settings(), 46).windows, pooling
    )
    found = load_classifier(folder, pooling=pooling).predict(REVIEW)
    expected = [plain.probability(None, label) for label in range(3)]
    assert (found.pooling, [*found.probabilities.values()]) == (
        pooling,
        pytest.approx(expected, abs=1e-5),
    )


def test_the_share_of_evidence_that_was_left_out():
    units, unread = words("a b c d e"), as_ranges([(4, 9)])
    assert unread_evidence(units, unread, as_ranges([(0, 1), (2, 7)])) == 2 / 4
    assert isinstance(unread_evidence(units, unread, as_ranges([])), Undefined)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reading": "middle"}, "no reading middle"),
        ({"pooling": "sum"}, "no pooling sum"),
        ({"precision": "int8"}, "no precision int8"),
        ({"paragraphs": 1}, "paragraphs needs"),
        ({"reading": "first", "paragraphs": 0}, "paragraphs"),
        ({"reading": "first", "max_tokens": 9}, "max_tokens needs"),
        ({"thresholds": {"POSITIVE": 0.3}}, "has no thresholds"),
        ({"clean": True}, "cleaning leaves nothing"),
    ],
)
def test_bad_settings_name_their_cause(tiny, settings, cause):
    with pytest.raises(SiduError, match=cause):
        load_classifier(tiny(), **settings).predict("_____")
