"""Encode documents sentence by sentence, and keep the result so that training again is quick."""

import os
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save, save_file
from torch import Tensor

from sidu_core.errors import SiduError
from sidu_core.models import sources
from sidu_core.models.batching import BatchRunner
from sidu_core.models.card import ENCODER_FOLDER, HEAD_FILE, Encoder
from sidu_core.models.devices import choose_device
from sidu_core.models.loading import load_encoder, loading
from sidu_core.models.progress import Progress, Report
from sidu_core.models.reading import read
from sidu_core.models.settings import Settings
from sidu_core.networks.batch import Row
from sidu_core.networks.passage_network import PassageHead
from sidu_core.text.ranges import Indices, Ranges
from sidu_core.training.estimates import embeddings_file, embeddings_folder
from sidu_core.training.run import public_name
from sidu_core.training.saving import writing


@dataclass(frozen=True)
class Passages:
    features: Tensor  # in half precision, to save room
    ranges: Ranges


class SentenceEncoder:
    def __init__(self, name: str, device: str) -> None:
        self.device = choose_device(device)
        self._name = name
        self.folder = sources.locate_base(name)
        pooling = sources.sentence_pooling(self.folder)
        with loading(name, self.device):
            self._tokens, self._network = load_encoder(name, self.folder, pooling, self.device)
        weights = sources.weights_hash(self.folder)
        self.record = Encoder(name=public_name(name), weights=weights, pooling=pooling)

    def passages(self, text: str, report: Report | None = None) -> Passages:
        document = read(text, self._tokens, Settings(), self._network.capacity, by_sentence=True)
        features = self._features(document.tokens.ids, document.windows, report)
        return Passages(features.half(), document.window_ranges)

    def meaning(self, text: str) -> Tensor:
        """The mean features of a short text, read whole or else in windows."""
        document = read(text, self._tokens, Settings(), self._network.capacity)
        return self._features(document.tokens.ids, document.windows, None).mean(dim=0)

    def save_with(self, head: PassageHead, folder: Path) -> None:
        """An encoder that has no Hugging Face name is copied, so that the model can be moved."""
        tensors = {name: part.detach().cpu().contiguous() for name, part in head._asdict().items()}
        if not all(part.isfinite().all() for part in tensors.values()):
            raise SiduError(f"training gave no numbers; {self._name} may not suit as an encoder")
        save_file(tensors, folder / HEAD_FILE)
        if sources.is_path(self._name):
            (folder / ENCODER_FOLDER).mkdir()
            for path in sources.model_files(self.folder):
                shutil.copyfile(path, folder / ENCODER_FOLDER / path.name)

    def _features(self, ids: Indices, windows: list[slice], report: Report | None) -> Tensor:
        progress = Progress(report)
        progress.expect(len(ids))
        runner = BatchRunner(self._network, ids, progress)
        results = runner.run(
            list(map(Row, windows)),
            "attention",
            lambda batch, _: (self._network.features(batch, runner.steps),),
            half=False,
        )
        return torch.from_numpy(np.stack([features for (features,) in results]))


class EmbeddingCache:
    """A file per encoder and text. Any of them may be deleted at any time."""

    def __init__(self, folder: Path, encoder: SentenceEncoder) -> None:
        self._folder = embeddings_folder(folder, encoder.folder)

    def get(self, text_hash: str) -> Passages | None:
        try:
            stored = load(embeddings_file(self._folder, text_hash).read_bytes())
            return Passages(stored["features"], stored["ranges"].numpy())
        except (OSError, SafetensorError, KeyError):
            return None

    def put(self, text_hash: str, passages: Passages) -> None:
        content = save({"features": passages.features, "ranges": torch.tensor(passages.ranges)})
        unfinished = self._folder / f".{os.getpid()}-{threading.get_ident()}"
        with writing("the sentence embeddings", self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(content)
                unfinished.replace(embeddings_file(self._folder, text_hash))
            finally:
                unfinished.unlink(missing_ok=True)
