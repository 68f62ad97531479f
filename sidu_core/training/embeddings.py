"""Encode documents sentence by sentence, with the passage classifier's frozen encoder."""

import numpy as np
from numpy.typing import NDArray

from sidu_core.models import sources
from sidu_core.models.batching import BatchRunner
from sidu_core.models.devices import choose_device
from sidu_core.models.loading import load_encoder, loading
from sidu_core.models.progress import Progress, Report
from sidu_core.models.reading import read
from sidu_core.models.settings import Settings
from sidu_core.networks.batch import Row
from sidu_core.text.ranges import Indices
from sidu_core.training.embedding_files import Passages


class SentenceEncoder:
    def __init__(self, name: str, device: str) -> None:
        self.device = choose_device(device)
        self.folder = sources.locate_base(name)
        pooling = sources.sentence_pooling(self.folder)
        with loading(name, self.device):
            self._tokens, self._network = load_encoder(name, self.folder, pooling, self.device)

    def passages(self, text: str, report: Report | None = None) -> Passages:
        document = read(text, self._tokens, Settings(), self._network.capacity, by_sentence=True)
        features = self._features(document.tokens.ids, document.windows, report)
        return Passages(features.astype(np.float16), document.window_ranges)

    def meaning(self, text: str) -> NDArray[np.float32]:
        """The mean features of a short text, read whole or else in windows."""
        document = read(text, self._tokens, Settings(), self._network.capacity)
        mean: NDArray[np.float32] = self._features(document.tokens.ids, document.windows).mean(0)
        return mean

    def _features(
        self, ids: Indices, windows: list[slice], report: Report | None = None
    ) -> NDArray[np.float32]:
        progress = Progress(report)
        progress.expect(len(ids))
        runner = BatchRunner(self._network, ids, progress)
        results = runner.run(
            list(map(Row, windows)),
            "attention",
            lambda batch, _: (self._network.features(batch, runner.steps),),
            half=False,
        )
        return np.stack([features for (features,) in results])
