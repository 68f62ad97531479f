"""Find and keep what the encoder has made of a project's texts and of its labels' phrases."""

import io
from collections.abc import Sequence

import numpy as np

from annotations.runs import job_rows, results
from annotations.store import Store
from sidu_core.teaching.pool import Vector
from sidu_core.training.embedding_files import EmbeddingCache, Passages
from sidu_workbench.jobs.planned_job import job_key
from sidu_workbench.workspace.model_folders import ModelFolders

MEANINGS_KIND = "meanings"


class Encoded:
    """Of one encoder. Hosts that share a database hand texts to each other through it."""

    def __init__(self, store: Store, cache_name: str) -> None:
        self._store = store
        self._name = cache_name
        self._files = EmbeddingCache(ModelFolders(store.folder).embeddings / cache_name)

    def lacking(self, text_hashes: Sequence[str]) -> list[str]:
        absent = [text_hash for text_hash in text_hashes if not self._files.has(text_hash)]
        if not self._store.is_shared:
            return absent
        shared = job_rows.statuses(self._store, list(map(self._text_key, absent)))
        return [text_hash for text_hash in absent if self._text_key(text_hash) not in shared]

    def passages(self, text_hash: str) -> Passages | None:
        found = self._files.get(text_hash)
        if found is None and (
            packed := results.load_arrays(self._store, self._text_key(text_hash))
        ):
            self._files.put(text_hash, found := Passages.unpacked(packed))
        return found

    def keep_passages(self, text_hash: str, passages: Passages) -> None:
        self._files.put(text_hash, passages)
        if self._store.is_shared:
            key, packed = self._text_key(text_hash), passages.packed()
            job_rows.add_done(self._store, key, text_hash, {}, {}, packed, kind="passages")

    def meanings_key(self, phrases: Sequence[str]) -> str:
        return job_key(MEANINGS_KIND, self._name, list(phrases))

    def meanings(self, phrases: Sequence[str]) -> dict[str, Vector] | None:
        packed = results.load_arrays(self._store, self.meanings_key(phrases))
        return dict(zip(phrases, np.load(io.BytesIO(packed)), strict=True)) if packed else None

    def keep_meanings(self, phrases: Sequence[str], meanings: Sequence[Vector]) -> None:
        np.save(packed := io.BytesIO(), np.stack(meanings))
        key = self.meanings_key(phrases)
        job_rows.add_done(self._store, key, None, {}, {}, packed.getvalue(), kind=MEANINGS_KIND)

    def _text_key(self, text_hash: str) -> str:
        return job_key("passages", self._name, text_hash)
