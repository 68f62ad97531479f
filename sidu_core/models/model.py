"""A loaded model, with all that its classifiers share."""

from typing import Any

from sidu_core.errors import SiduError
from sidu_core.explanation import check_thresholds
from sidu_core.models.reading import ReadDocument, read
from sidu_core.models.settings import Settings
from sidu_core.models.tokens import TextEncoder
from sidu_core.models.window_cache import WindowCache
from sidu_core.networks.network import Network

DEFAULT_THRESHOLD = 0.5
_TRIAL_TEXT = "The first part of this trial run is good, and the second one is not so good at all."


class Model:
    def __init__(self, name: str, module: Any, tokenizer: Any, weights: str) -> None:
        config = module.config
        self.name = name
        self.weights = weights
        self.labels = tuple(str(config.id2label[index]) for index in range(config.num_labels))
        if len(set(self.labels)) < len(self.labels):
            raise SiduError(f"model {name} gives two of its labels the same name")
        self.multi_label: bool = (
            config.problem_type == "multi_label_classification" or config.num_labels == 1
        )
        defaults = dict.fromkeys(self.labels if self.multi_label else (), DEFAULT_THRESHOLD)
        own = getattr(config, "label_thresholds", None) or {}
        self.thresholds = check_thresholds(name, defaults, own)
        self._encoder = TextEncoder(tokenizer)
        trial = self._encoder.encode(_TRIAL_TEXT).ids
        self.network = Network(module, self._encoder.frame, tokenizer.model_max_length, trial)
        self.forget()

    def forget(self) -> None:
        """Drop all that is cached about documents."""
        self.cache = WindowCache()
        self._latest: tuple[object, ReadDocument] | None = None

    def read(self, text: str, settings: Settings) -> ReadDocument:
        asked = (text, settings.reading, settings.reading_options)
        if self._latest is None or self._latest[0] != asked:
            self._latest = asked, read(text, self._encoder, settings, self.network.capacity)
        return self._latest[1]
