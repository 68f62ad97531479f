"""A classifier is a model, a reading and a pooling."""

from typing import Any

from sidu_core.errors import SiduError
from sidu_core.explanation import Prediction
from sidu_core.models.head import Head
from sidu_core.models.network import Network
from sidu_core.models.reading import read
from sidu_core.models.scorer import Progress, Scorer
from sidu_core.models.tokens import TextEncoder
from sidu_core.text.freezing import freeze


class Classifier:
    """Made by `load_classifier`. Use it from one thread at a time."""

    def __init__(self, name: str, model: Any, tokenizer: Any, weights: str, reading: str) -> None:
        config = model.config
        self.name = name
        self.labels = tuple(str(config.id2label[index]) for index in range(config.num_labels))
        if len(set(self.labels)) < len(self.labels):
            raise SiduError(f"model {name} gives two of its labels the same name")
        self._weights = weights
        self._reading = reading
        self._head = Head(
            config.problem_type == "multi_label_classification" or config.num_labels == 1
        )
        self._encoder = TextEncoder(tokenizer)
        self._network = Network(model, self._encoder, tokenizer.model_max_length)
        self._scorer: Scorer | None = None

    def predict(self, text: str, *, progress: Progress | None = None) -> Prediction:
        scorer = open_scorer(self, freeze(text), progress)
        scorer.expect(1)
        probabilities = scorer.head.probabilities(scorer.unmasked_logits())
        return Prediction(
            model=self.name,
            weights=self._weights,
            reading=scorer.document.reading,
            pooling=self._head.pooling,
            device=str(self._network.device),
            precision="float32",
            probabilities=dict(zip(self.labels, probabilities.tolist(), strict=True)),
            predicted=tuple(self.labels[i] for i in self._head.predicted(probabilities)),
            token_count=len(scorer.document.tokens.ids),
            window_count=len(scorer.document.windows),
            seconds_per_pass=scorer.seconds_per_pass,
        )


def open_scorer(classifier: Classifier, text: str, progress: Progress | None = None) -> Scorer:
    """The scorer for a frozen text. The latest one is kept, so that explainers share its cache."""
    scorer = classifier._scorer
    if scorer is None or scorer.document.text != text:
        network = classifier._network
        document = read(
            text, classifier._encoder.encode(text), classifier._reading, network.capacity
        )
        scorer = classifier._scorer = Scorer(network, classifier._head, document)
    scorer.progress = progress
    return scorer
