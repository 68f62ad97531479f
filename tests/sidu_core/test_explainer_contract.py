"""What holds for every explainer in the table."""

import numpy as np
import pytest
import torch

from sidu_core import SiduError, explain, load_classifier
from sidu_core.explainers import EXPLAINERS
from sidu_core.text.segments import words
from tests.tiny_models import ENCODERS, REVIEW, SHORT

pytestmark = pytest.mark.parametrize("method", EXPLAINERS)


def by_word(method):
    return {"unit": "word"} if "unit" in EXPLAINERS[method].options.model_fields else {}


@pytest.mark.parametrize("kind", [*ENCODERS, "electra", "gpt2", "bart"])
def test_it_scores_every_word_of_a_document_in_windows(tiny, kind, method):
    shares = []
    classifier = load_classifier(tiny(kind))
    explanation = explain(classifier, REVIEW, method, preset="quick", progress=shares.append)
    ranges, scores = explanation.view()
    assert explanation.prediction.reading == "windows"
    assert ranges.tolist() == words(REVIEW).tolist()
    assert np.isfinite(scores).all()
    assert np.ptp(scores) > 0
    assert EXPLAINERS[method].signed or scores.min() >= 0
    assert shares == sorted(shares)
    assert 0.1 < shares[-1] <= 1


@pytest.mark.parametrize("text", ["good", "😀", "good " * 3000], ids=["word", "emoji", "endless"])
def test_it_handles_one_word_and_one_endless_sentence(tiny, method, text):
    classifier = load_classifier(tiny(max_position_embeddings=256))
    found = explain(classifier, text, method, preset="quick").words()
    assert [score is not None for *_, score in found] == [True] * len(text.split())


def test_one_seed_gives_one_result_and_the_callers_generators_are_untouched(tiny, method):
    def scores(text, seed):
        options = by_word(method)
        return explain(classifier, text, method, preset="quick", options=options, seed=seed).scores

    classifier = load_classifier(tiny())
    numpy_state, torch_state = np.random.get_state()[1:3], torch.get_rng_state()
    first = scores(REVIEW, 1)
    scores(SHORT, 2)
    np.testing.assert_array_equal(scores(REVIEW, 1), first)
    np.testing.assert_equal(np.random.get_state()[1:3], numpy_state)
    assert torch.equal(torch.get_rng_state(), torch_state)


def test_each_occurrence_of_a_word_has_its_own_score(tiny, method):
    options = {"masks": "all"} if method.startswith("sidu") else {}
    found = explain(load_classifier(tiny()), SHORT, method, options=options).words()
    scores = [score for start, end, score in found if SHORT[start:end] == "good"]
    assert len(set(scores)) == 2


def test_raising_in_progress_stops_it_and_harms_nothing(tiny, method):
    def cancel(share):
        if share > 0:
            raise InterruptedError

    classifier = load_classifier(tiny())
    with pytest.raises(InterruptedError):
        explain(classifier, REVIEW, method, preset="quick", progress=cancel)
    after, fresh = (
        explain(each, REVIEW, method, preset="quick").scores
        for each in (classifier, load_classifier(tiny()))
    )
    np.testing.assert_allclose(after, fresh, atol=1e-3)


def test_bad_arguments_name_their_cause(tiny, method):
    classifier = load_classifier(tiny())
    count = next(
        n
        for n in ("masks", "samples", "steps", "evaluations")
        if n in EXPLAINERS[method].options.model_fields
    )
    for arguments, cause in [
        ({"options": {"colour": 1}}, "no option colour"),
        ({"options": {count: 0}}, count),
        ({"preset": "slow"}, "no preset slow"),
        ({"label": "MAYBE"}, "NEGATIVE, POSITIVE"),
        ({"seed": -1}, "seed"),
    ]:
        with pytest.raises(SiduError, match=cause):
            explain(classifier, SHORT, method, **arguments)
    with pytest.raises(SiduError, match="empty"):
        explain(classifier, " \n", method)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("kind", ENCODERS)
def test_cuda_agrees_with_the_cpu(tiny, kind, method):
    on_gpu, on_cpu = (
        explain(load_classifier(tiny(kind), device=device), REVIEW, method, preset="quick")
        for device in ("auto", "cpu")
    )
    assert on_gpu.prediction.device == "cuda:0"
    assert on_gpu.prediction.probabilities == pytest.approx(
        on_cpu.prediction.probabilities, abs=1e-4
    )
    np.testing.assert_allclose(
        on_gpu.scores, on_cpu.scores, atol=0.02 * np.abs(on_cpu.scores).max()
    )
