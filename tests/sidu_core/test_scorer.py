import numpy as np
import pytest
import torch

from sidu_core import SiduError, explain, load_classifier
from sidu_core.models.classifier import open_scorer
from sidu_core.models.network import Network
from sidu_core.text.segments import sentences
from tests.plain_model import PlainModel
from tests.tiny_models import ENCODERS, REVIEW, SHORT


def scorer_for(folder, text):
    return open_scorer(load_classifier(folder, device="cpu"), text)


def random_masks(scorer, count=6):
    shares = np.linspace(0, 1, count)[:, None]
    return np.random.default_rng(0).random((count, len(scorer.document.tokens.ids))) < shares


@pytest.mark.parametrize("masking", ["attention", "zeroing"])
@pytest.mark.parametrize("kind", [*ENCODERS, "electra"])
def test_masked_logits_equal_the_plain_computation(tiny, kind, masking):
    scorer = scorer_for(tiny(kind), REVIEW)
    assert len(scorer.document.windows) > 1
    plain = PlainModel(tiny(kind), REVIEW, scorer.document.windows)
    masks = random_masks(scorer, 12)
    expected = torch.stack([plain.logits(mask, masking) for mask in masks])
    assert expected.std(dim=0).min() > 1e-2
    torch.testing.assert_close(scorer.logits(masks, masking), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ENCODERS)
def test_similarities_equal_the_plain_computation(tiny, kind):
    scorer = scorer_for(tiny(kind), REVIEW)
    expected = PlainModel(tiny(kind), REVIEW, scorer.document.windows).cosines()
    np.testing.assert_allclose(scorer.similarities(), expected, atol=1e-5)


@pytest.mark.parametrize("masking", ["attention", "zeroing"])
@pytest.mark.parametrize("kind", ["gpt2", "bart"])
def test_a_removed_token_leaves_no_trace_in_a_model_that_reads_the_last_one(tiny, kind, masking):
    logits = []
    for text in ("The music is good", "The music is dull"):
        scorer = scorer_for(tiny(kind), text)
        masks = np.array([[True, True, True, True], [True, True, True, False]])
        logits.append(scorer.logits(masks, masking, scorer.document.features("word")))
    assert not torch.allclose(logits[0][0], logits[1][0])
    torch.testing.assert_close(logits[0][1], logits[1][1])


@pytest.mark.parametrize("count", [509, 510, 511, 512, 583])
@pytest.mark.parametrize(("kind", "positions"), [("bert", 512), ("roberta", 514)])
def test_every_word_is_read_around_the_window_size(tiny, kind, positions, count):
    classifier = load_classifier(tiny(kind, max_position_embeddings=positions))
    explanation = explain(classifier, "The" + " good" * (count - 1), preset="quick")
    assert explanation.prediction.token_count == count
    assert explanation.prediction.reading == ("whole" if count <= 510 else "windows")
    assert [score is not None for *_, score in explanation.words()] == [True] * count


def test_windows_end_at_sentences_and_leave_no_stub(tiny):
    text = "The music is good. " * 10  # 50 tokens, and 46 fit
    document = scorer_for(tiny(), text).document
    assert document.windows == [slice(0, 25), slice(25, 50)]
    assert document.tokens.ranges[25, 0] in sentences(text)[:, 0]


def test_a_word_longer_than_the_window_is_read_whole(tiny):
    windows = scorer_for(tiny("roberta"), "Go. " + "xq" * 100 + " on.").document.windows
    assert [w.start for w in windows] == [0, *(w.stop for w in windows[:-1])]
    assert windows[-1].stop > 200
    assert max(w.stop - w.start for w in windows) <= 46


def test_the_whole_reading_refuses_what_does_not_fit(tiny):
    with pytest.raises(SiduError, match="reads 46 at once"):
        load_classifier(tiny(), reading="whole").predict(REVIEW)


@pytest.mark.parametrize("kind", ENCODERS)
def test_control_tokens_in_a_text_are_ordinary_text(tiny, kind):
    ids = scorer_for(tiny(kind), "a [SEP] b [MASK] [PAD] </s> <s><pad> <mask>").document.tokens.ids
    assert not {0, 1, 2, 4} & set(ids.tolist())


@pytest.mark.parametrize("kind", ENCODERS)
def test_tokens_are_shown_as_typed(tiny, kind):
    text = " GPU Größe\n\n§ 5 😀 (it).\n"
    explanation = explain(load_classifier(tiny(kind)), text, "ig", preset="quick")
    ranges, scores = explanation.view("token")
    assert "".join(text[start:end] for start, end in ranges) == "".join(text.split())
    for unit in ("word", "sentence"):
        assert explanation.view(unit)[1].sum() == pytest.approx(scores.sum())
    assert scores.sum() == pytest.approx(explanation.scores.sum())


def test_keeping_everything_reproduces_the_prediction_with_split_characters(tiny):
    text = "Größe 😀 is good"
    scorer = scorer_for(tiny("roberta"), text)
    words = scorer.document.features("word")
    logits = scorer.logits(np.ones((1, len(words)), bool), "attention", words)
    torch.testing.assert_close(logits[0], PlainModel(tiny("roberta"), text).logits())


def test_an_unchanged_window_is_not_run_again(tiny, monkeypatch):
    scorer = scorer_for(tiny(), REVIEW)
    scorer.unmasked_logits()
    rows, original = [], Network.logits
    monkeypatch.setattr(
        Network, "logits", lambda net, batch: rows.extend(batch) or original(net, batch)
    )
    masks = np.ones((3, len(scorer.document.tokens.ids)), bool)
    masks[1:, 0] = False
    scorer.logits(masks, "attention")
    scorer.logits(masks, "attention")
    assert len(rows) == 1


def test_running_out_of_memory_halves_the_batch_or_says_so(tiny, monkeypatch):
    scorer = scorer_for(tiny(), SHORT)
    masks = random_masks(scorer, 20)
    expected = scorer.logits(masks, "zeroing")
    original, room = Network.logits, 2

    def cramped(network, rows):
        if len(rows) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return original(network, rows)

    monkeypatch.setattr(Network, "logits", cramped)
    found = scorer_for(tiny(), SHORT).logits(masks, "zeroing")
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)
    room = 0
    with pytest.raises(SiduError, match="too little memory"):
        scorer_for(tiny(), SHORT).logits(masks, "zeroing")
