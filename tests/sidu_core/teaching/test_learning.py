"""The learner on made-up features, against the plain computations."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from sklearn.linear_model import LogisticRegression

from sidu_core.models.card import ModelLabel
from sidu_core.teaching import fitting
from sidu_core.teaching.asking import questions
from sidu_core.teaching.calibrating import calibrate, log_odds, pooled
from sidu_core.teaching.fitting import Examples, fit
from sidu_core.teaching.learner import Learner
from sidu_core.teaching.lessons import Answer, Hint, Lessons
from sidu_core.teaching.pool import EncodedText, Pool, Weights
from sidu_core.teaching.progress import progress_of
from sidu_core.teaching.start import make_start, phrases_of
from sidu_core.text.ranges import as_ranges
from sidu_core.text.terms import BUCKETS

WIDTH, SENTENCES = 8, 12
WORDS = [a + b for a in ("lo", "mi", "ra", "tu", "ke", "so") for b in ("ban", "dil", "fop", "gur")]


def features(random, count):
    layers = random.normal(size=(count, 3, WIDTH))
    layers /= np.linalg.norm(layers, axis=2, keepdims=True)
    return np.column_stack([layers.reshape(count, -1), np.full(count, 0.5)]).astype(np.float32)


def encoded(number, sentences):
    ends = np.cumsum([len(sentence) + 1 for sentence in sentences])
    ranges = as_ranges((end - len(x) - 1, end - 1) for x, end in zip(sentences, ends, strict=True))
    own = features(np.random.default_rng(number), len(sentences))
    return EncodedText.of(str(number), " ".join(sentences), ranges, own)


@pytest.fixture(scope="module")
def pool():
    """The fourth sentence of every even text is about an audit."""
    random, texts = np.random.default_rng(0), []
    for number in range(40):
        sentences = [" ".join(random.choice(WORDS, 6)) + "." for _ in range(SENTENCES)]
        sentences[3] = "annual audit " * (number % 2 == 0) + sentences[3]
        texts.append(encoded(number, sentences))
    return Pool(texts)


def start_of(pool, allowed=None, rivals=(), **about):
    label = ModelLabel(**{"name": "Checks"} | about)
    phrases = [phrase for one in (label, *rivals) for phrase in phrases_of(one)]
    meanings = dict.fromkeys(phrases, features(np.random.default_rng(99), 1)[0])
    everywhere = np.ones(len(pool), bool)
    return make_start(pool, label, rivals, meanings, everywhere if allowed is None else allowed)


def audit(pool, text):
    return pool.place(text * SENTENCES + 3)


def share_found(pool, learnt, texts=range(20, 40, 2)):
    return np.mean(pool.best_of_each(learnt.scores)[texts] % SENTENCES == 3)


def test_a_pools_scores_and_their_pooling_equal_the_plain_ones(pool):
    random = np.random.default_rng(1)
    weights = Weights(*(random.normal(size=n).astype(np.float32) for n in (25, BUCKETS)), 0.7)
    scores, rows = pool.scores(weights), pool.rows(np.arange(len(pool)))
    np.testing.assert_allclose(scores, rows.logits(weights), atol=1e-4)
    by_text = scores.reshape(-1, SENTENCES)
    np.testing.assert_allclose(pool.pooled(scores), logsumexp(by_text, axis=1))
    assert (pool.best_of_each(scores) % SENTENCES).tolist() == by_text.argmax(axis=1).tolist()


def test_the_fit_equals_scikit_learns_logistic_regression(pool):
    random, passages = np.random.default_rng(2), np.arange(0, 300, 5)
    examples = Examples(passages, 1.0 * (random.random(60) < 0.3), random.uniform(0.2, 1, 60))
    nothing = Weights(np.zeros(25, np.float32), np.zeros(BUCKETS, np.float32))
    rows = pool.rows(passages)
    centred = rows.dense - pool.centre
    layers = [
        x / np.sqrt(3 * (1 - m @ m))
        for x, m in zip(
            np.split(centred[:, :-1], 3, axis=1), np.split(pool.centre[:-1], 3), strict=True
        )
    ]
    scaled = np.column_stack(
        [
            np.column_stack([*layers, centred[:, -1]]) * np.sqrt(fitting.DENSE_VARIANCE),
            rows.terms[:, np.unique(rows.terms.indices)].toarray() * np.sqrt(fitting.TERM_VARIANCE),
            np.full(60, np.sqrt(fitting.BIAS_VARIANCE)),
        ]
    )
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=5000)
    theirs.fit(scaled, examples.targets, examples.weights)
    ours = rows.logits(fit(pool, nothing, examples))
    np.testing.assert_allclose(ours, theirs.decision_function(scaled), atol=0.05)


@pytest.mark.parametrize("cue", ["description", "examples", "keywords"])
def test_each_cues_words_find_the_passage_without_any_answer(pool, cue):
    assert share_found(pool, start_of(pool).learnt) < 0.4
    assert share_found(pool, start_of(pool, **{cue: "annual audit"}).learnt) >= 0.9


def test_a_description_whose_words_no_passage_has_gets_no_word_weights(pool):
    assert not start_of(pool, description="Zzz yyy xxx").learnt.weights.terms.any()


def test_a_counter_example_lowers_passages_in_its_words(pool):
    plain, warned = start_of(pool), start_of(pool, counter_examples="annual audit")
    assert (warned.learnt.scores - plain.learnt.scores)[3 :: 2 * SENTENCES].max() < -0.5


@pytest.mark.parametrize("kind", ["answers", "hints", "labels"])
def test_it_learns_from_each_kind_of_lesson_what_holds_in_other_texts(pool, kind):
    evens, odds = (frozenset(map(str, range(first, 20, 2))) for first in (0, 1))
    lessons = {
        "answers": Lessons(tuple(Answer(audit(pool, n), True) for n in (0, 2, 4, 6))),
        "hints": Lessons(hints=tuple(Hint(audit(pool, n), 0.95) for n in range(0, 20, 2))),
        "labels": Lessons((Answer(audit(pool, 0), True),), applies=evens, lacks=odds),
    }[kind]
    assert share_found(pool, Learner(start_of(pool), lessons).final) >= 0.9
    assert lessons.count == {"answers": 4, "hints": 0, "labels": 20}[kind]


def test_a_later_answer_overrules_an_earlier_one_and_a_no_lowers_its_like(pool):
    start = start_of(pool, description="annual audit")
    said = [Answer(audit(pool, n), is_yes) for is_yes in (True, False) for n in range(0, 20, 2)]
    learner = Learner(start, Lessons(tuple(said)))
    assert not learner.has_yes.any()
    assert learner.current.scores[3 :: 2 * SENTENCES].max() < 0


def test_no_question_comes_twice_or_from_another_section(pool):
    allowed = np.arange(len(pool)) % SENTENCES < 2
    answered, skipped = pool.place(0), pool.place(1)
    learner = Learner(start_of(pool, allowed), Lessons((Answer(answered, False),)))
    asked = questions(learner, lambda x: None if x.text_hash == "5" else x, [skipped])
    places = [question.place for question in asked]
    expected = [pool.place(n) for n in np.flatnonzero(allowed)[2:] if n // SENTENCES != 5]
    assert sorted(places) == sorted(expected)


def test_a_refused_sentence_is_not_asked_again_in_another_text():
    pool = Pool([encoded(n, ["All rights are reserved.", f"{WORDS[n]} is own."]) for n in range(5)])
    learner = Learner(start_of(pool), Lessons((Answer(pool.place(0), False),)))
    assert {x.place for x in questions(learner, lambda x: x)} == {*map(pool.place, range(1, 10, 2))}


def taught(pool, count):
    start, answers = start_of(pool, description="audit"), []
    while len(answers) < count:
        [(place, guess)] = islice(
            questions(Learner(start, Lessons(tuple(answers))), lambda x: x), 1
        )
        number = int(place.text_hash)
        answers.append(Answer(place, number % 2 == 0 and place == audit(pool, number), guess))
    return Learner(start, Lessons(tuple(answers)))


def test_a_label_is_measured_and_settles_only_after_enough_answers(pool):
    early, late = taught(pool, 8), taught(pool, 40)
    assert (calibrate(early).is_measured, progress_of(early).stage) == (False, "beginning")
    assert (calibrate(late).is_measured, progress_of(late).stage) == (True, "settled")
    chances = expit(log_odds(calibrate(late), pooled(late, late.final.scores), pool.sizes))
    assert (chances > 0.5).tolist() == [True, False] * 20


def test_neither_spans_alone_nor_a_few_texts_make_a_label_measured(pool):
    spans = tuple(Answer(audit(pool, n), True, is_span=True) for n in range(0, 40, 2))
    assert not calibrate(Learner(start_of(pool), Lessons(spans))).is_measured
    few = Pool(pool.texts[:3])
    answers = tuple(Answer(few.place(n), n % 4 == 0) for n in range(30))
    assert not calibrate(Learner(start_of(few), Lessons(answers))).is_measured


def test_the_accuracy_counts_only_guesses_made_before_the_answer(pool):
    guesses = [(True, 2.0), (False, 1.0), (False, -3.0), (True, None)]
    answers = [Answer(audit(pool, 2 * n), *said) for n, said in enumerate(guesses)]
    progress = progress_of(Learner(start_of(pool), Lessons(tuple(answers))))
    assert (progress.right_guesses, progress.guesses) == (2, 3)


def test_after_nothing_but_noes_nothing_is_found(pool):
    start, answers = start_of(pool, description="annual audit"), []
    for question in islice(questions(Learner(start, Lessons()), lambda x: x), 20):
        answers.append(Answer(question.place, False))
    learner = Learner(start, Lessons(tuple(answers)))
    calibration = calibrate(learner)
    assert log_odds(calibration, pooled(learner, learner.final.scores), pool.sizes).max() < 0
    assert (calibration.is_measured, progress_of(learner).stage) == (False, "without examples")


def test_hints_that_refuse_every_passage_make_a_statement_rarer_but_not_a_question(pool):
    start = start_of(pool, description="annual audit")
    refused = Lessons(hints=tuple(Hint(audit(pool, n), 0.1) for n in range(0, 30, 2)))

    def frequency(lessons):
        learner = Learner(start, lessons)
        scores = pooled(learner, learner.final.scores)
        return expit(log_odds(calibrate(learner), scores, pool.sizes)).mean()

    assert frequency(refused) < frequency(Lessons()) - 0.05
    assert frequency(replace(refused, is_statement=False)) > frequency(Lessons()) - 0.05


def test_labelled_texts_correct_a_calibration_from_held_out_scores(pool):
    """Here the labels are noise, which only a model that is tested on its own lessons would fit."""
    texts = [str(n) for n in np.random.default_rng(3).permutation(40)]
    noise = Lessons(
        applies=frozenset(texts[:20]), lacks=frozenset(texts[20:]), labelled=frozenset(texts)
    )
    evens = frozenset(map(str, range(0, 40, 2)))
    true = replace(noise, applies=evens, lacks=noise.labelled - evens)
    start = start_of(pool, description="annual audit")
    on_noise, on_truth = (calibrate(Learner(start, lessons)) for lessons in (noise, true))
    assert on_noise.is_measured
    assert on_noise.slope < on_truth.slope / 2


def test_a_class_leaves_its_start_only_once_it_is_shown_to_be_wrong(pool):
    start = start_of(pool, rivals=[ModelLabel(name="Other")], description="annual audit")
    winning = frozenset(str(n) for n in np.flatnonzero(start.wins))
    assert Learner(start, Lessons(applies=winning)).freedom < 0.05
    assert Learner(start, Lessons(lacks=winning)).freedom == 1
