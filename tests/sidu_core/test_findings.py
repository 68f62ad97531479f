from dataclasses import replace

from sidu_core import explain, load_classifier
from sidu_core.findings import find_passages, labels_worth_showing
from tests.tiny_models import SHORT


def test_the_predicted_labels_come_first_and_then_those_that_came_close(tiny):
    chances = {"far": 0.1, "close": 0.45, "low bar": 0.3, "sure": 0.9}
    prediction = replace(
        load_classifier(tiny()).predict(SHORT),
        probabilities=chances,
        thresholds=dict.fromkeys(chances, 0.5) | {"low bar": 0.2},
    )
    assert labels_worth_showing(prediction) == ["sure", "low bar", "close"]


def test_passages_for_and_against_under_the_real_model(sentiment):
    bad, worse, good = "The plot is dull.", "It is a dreadful, boring mess.", "The music is lovely."
    text = f"{good} {bad} {worse}"
    [found] = find_passages(
        sentiment,
        text,
        sentiment.predict(text),
        ["NEGATIVE"],
        lambda label: explain(sentiment, text, "passage", label=label),
    )
    assert {text[start:end] for start, end in found.supporting} == {bad, worse}
    assert (found.rival, [text[start:end] for start, end in found.opposing]) == ("POSITIVE", [good])
