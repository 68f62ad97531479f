"""A loaded model, with all that its classifiers share."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sidu_core.errors import SiduError
from sidu_core.explanation import check_thresholds
from sidu_core.models.card import Calibration
from sidu_core.models.reading import ReadDocument, read
from sidu_core.models.settings import Settings
from sidu_core.models.window_cache import WindowCache
from sidu_core.networks.network import Network
from sidu_core.networks.tokens import TextEncoder

DEFAULT_THRESHOLD = 0.5


class Model:
    def __init__(
        self,
        name: str,
        weights: str,
        encoder: TextEncoder,
        network: Network,
        labels: Sequence[str],
        thresholds: Mapping[str, float],
        *,
        multi_label: bool,
        calibrations: Sequence[Calibration] = (),
        groups: Sequence[str | None] = (),
    ) -> None:
        self.calibrations = tuple(calibrations)
        self.groups = tuple(groups)
        self.name = name
        self.weights = weights
        self.labels = tuple(labels)
        if len(set(self.labels)) < len(self.labels):
            raise SiduError(f"model {name} gives two of its labels the same name")
        self.multi_label = multi_label
        defaults = dict.fromkeys(self.labels if multi_label else (), DEFAULT_THRESHOLD)
        self.thresholds = check_thresholds(name, defaults, thresholds)
        self.encoder = encoder
        self.network = network
        self.forget()

    def forget(self) -> None:
        """Drop all that is cached about documents."""
        self.cache = WindowCache()
        self._latest: tuple[object, ReadDocument] | None = None

    def having_only_read(self, text: str, settings: Settings) -> "Model":
        """A copy with just this text's prediction cached, so no earlier work shortens a time."""
        document, fresh = self.read(text, settings), copy.copy(self)
        fresh.cache = WindowCache()
        for key in map(document.key, document.windows):
            if seen := self.cache.inspections.get(key):
                fresh.cache.inspections.put(key, seen, seen.size)
        return fresh

    def read(self, text: str, settings: Settings) -> ReadDocument:
        asked = (text, settings.reading, settings.reading_options)
        if self._latest is None or self._latest[0] != asked:
            capacity, by_sentence = self.network.capacity, self.network.reads_passages
            document = read(text, self.encoder, settings, capacity, by_sentence)
            self._latest = asked, replace(document, word_head=self.network.word_head)
        return self._latest[1]
