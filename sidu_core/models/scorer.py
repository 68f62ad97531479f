"""What does the classifier say when only these tokens are kept?

The scorer alone owns batching, caching, progress, cancelling and running out of memory.
"""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from sidu_core.errors import SiduError
from sidu_core.models.devices import is_out_of_memory
from sidu_core.models.head import Head
from sidu_core.models.network import Masking, Network, Row
from sidu_core.models.reading import Features, ReadDocument
from sidu_core.text.ranges import Flags, Floats

# Called between batches with the share that is done. Whatever it raises stops the work.
Progress: TypeAlias = Callable[[float], None]

# A CPU gains nothing from large batches, and small ones let a cancel take effect soon.
_BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 16384}
_CACHED_WINDOWS = 500_000


class Scorer:
    def __init__(self, network: Network, head: Head, document: ReadDocument) -> None:
        self.document = document
        self.head = head
        self.device = network.device
        self.progress: Progress | None = None
        self.seconds_per_pass = 0.0
        self._network = network
        self._token_count = len(document.tokens.ids)
        self._batch_tokens = _BATCH_TOKENS[self.device.type]
        self._cache: dict[bytes, Floats] = {}
        self._unmasked: tuple[Tensor, Floats] | None = None
        self._tokens_done = 0
        self._tokens_expected = self._token_count

    def expect(self, passes: int) -> None:
        """Start counting progress towards this many passes over the document."""
        self._tokens_done, self._tokens_expected = 0, passes * self._token_count

    def unmasked_logits(self) -> Tensor:
        return self._unmasked_pass()[0]

    def similarities(self) -> Floats:
        """Each token's cosine with the vector that the head reads in its window."""
        return self._unmasked_pass()[1]

    def probabilities(
        self, masks: Flags, label: int, masking: Masking, features: Features | None = None
    ) -> Floats:
        return self.head.probabilities(self.logits(masks, masking, features))[:, label].numpy()

    def log_odds(
        self, masks: Flags, label: int, masking: Masking, features: Features | None = None
    ) -> Floats:
        return self.head.log_odds(self.logits(masks, masking, features), label).numpy()

    def logits(self, masks: Flags, masking: Masking, features: Features | None = None) -> Tensor:
        """Pooled logits, (masks, labels). A mask has a flag per feature, or else per token."""
        per_window = [
            self._window_logits(
                window, masks[:, window if features is None else features.of_token[window]], masking
            )
            for window in self.document.windows
        ]
        return self.head.pool(torch.from_numpy(np.stack(per_window, axis=1)))

    def gradient_parts(self) -> list[list[slice]]:
        """Groups of windows whose shares of the log-odds add up, and so integrate apart."""
        windows = self.document.windows
        is_linear = self.head.pooling == "mean" and (
            self.head.multi_label or len(self.unmasked_logits()) == 2
        )
        return [[window] for window in windows] if is_linear else [windows]

    def gated_log_odds(self, gates: Tensor, part: list[slice], label: int) -> Tensor:
        """The part's share of the log-odds, differentiable in a gate per token of the part."""
        offset = part[0].start
        logits = []
        for window in part:
            run = partial(self._network.gated_logits, self.document.tokens.ids[window])
            own = gates[:, window.start - offset : window.stop - offset]
            # Checkpointing keeps one window's activations at a time, for a second forward pass.
            logits.append(run(own) if len(part) == 1 else checkpoint(run, own, use_reentrant=False))
            self._advance(own.numel())
        share = len(part) / len(self.document.windows)
        return share * self.head.log_odds(self.head.pool(torch.stack(logits, dim=1)), label)

    def with_gradient_batches(self, part: list[slice], work: Callable[[int], Tensor]) -> Tensor:
        """Call `work` with a batch size that fits in memory."""
        length = max(window.stop - window.start for window in part)
        while True:
            size = max(1, self._batch_tokens // 2 // length)
            with self._shrinking_on_memory_error(size, size * length):
                return work(size)

    def _unmasked_pass(self) -> tuple[Tensor, Floats]:
        if self._unmasked is None:
            logits, cosines, rates = [], [], []
            for window in self.document.windows:
                ids = self.document.tokens.ids[window]
                started = time.perf_counter()
                with self._shrinking_on_memory_error(1, len(ids)), torch.inference_mode():
                    window_logits, window_cosines = map(_finite, self._network.similarities(ids))
                rates.append((time.perf_counter() - started) / len(ids))
                logits.append(window_logits)
                cosines.append(window_cosines)
                self._cache[_key(window, np.ones(len(ids), bool), "attention")] = window_logits
                self._advance(len(ids))
            self.seconds_per_pass = min(rates) * self._token_count  # the first may be a warm-up
            pooled = self.head.pool(torch.from_numpy(np.stack(logits)))
            self._unmasked = pooled, np.concatenate(cosines)
        return self._unmasked

    def _window_logits(self, window: slice, masks: Flags, masking: Masking) -> Floats:
        if len(self._cache) > _CACHED_WINDOWS:
            self._cache.clear()
        ids = self.document.tokens.ids[window]
        keys = [_key(window, mask, masking) for mask in masks]
        new = {key: mask for key, mask in zip(keys, masks, strict=True) if key not in self._cache}
        self._advance((len(keys) - len(new)) * len(ids))
        waiting = [(key, self._network.row(ids, mask, masking)) for key, mask in new.items()]
        waiting.sort(key=lambda entry: -len(entry[1]))
        while waiting:
            rows = self._next_batch([row for _, row in waiting])
            with self._shrinking_on_memory_error(len(rows), len(rows) * len(rows[0])):
                with torch.inference_mode():
                    logits = _finite(self._network.logits(rows))
                self._cache.update(zip((key for key, _ in waiting), logits, strict=False))
                del waiting[: len(rows)]
                self._advance(len(rows) * len(ids))
        return np.stack([self._cache[key] for key in keys])

    def _next_batch(self, longest_first: list[Row]) -> list[Row]:
        longest, *others = longest_first[: max(1, self._batch_tokens // len(longest_first[0]))]
        return [longest, *(row for row in others if self._network.can_share_batch(longest, row))]

    @contextmanager
    def _shrinking_on_memory_error(self, rows: int, tokens: int) -> Iterator[None]:
        """Swallow the error and halve the batch, for the caller's loop to try again."""
        try:
            yield
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if rows == 1:
                raise SiduError(
                    f"{self.device} has too little memory to run this model on {tokens:,} tokens"
                ) from error
            self._batch_tokens = min(self._batch_tokens, tokens) // 2

    def _advance(self, tokens: int) -> None:
        self._tokens_done += tokens
        if self.progress is not None:
            self.progress(min(1.0, self._tokens_done / self._tokens_expected))


def _key(window: slice, mask: Flags, masking: Masking) -> bytes:
    place = f"{window.start} {'' if mask.all() else masking} ".encode()
    return hashlib.blake2b(place + np.packbits(mask).tobytes(), digest_size=16).digest()


def _finite(values: Tensor) -> Floats:
    array = values.cpu().double().numpy()
    if not np.isfinite(array).all():
        raise SiduError("the model's output is not a number; its weights may be damaged")
    return array
