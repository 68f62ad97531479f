"""Run one Hugging Face model on windows with some tokens hidden.

All knowledge of how architectures differ is here.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from torch import Tensor

from sidu_core.models.tokens import TextEncoder
from sidu_core.text.ranges import Flags, Indices

Masking: TypeAlias = Literal["attention", "zeroing"]

# Full attention with absolute positions: leaving a token out, while the others keep their
# positions, gives exactly what suppressing attention to it gives, with less work.
_DROPS_EXACTLY = {"bert", "camembert", "distilbert", "roberta", "xlm-roberta"}
_UNDECLARED_LENGTH = 512


@dataclass(frozen=True)
class Row:
    """One window under one mask, special tokens included."""

    ids: Indices
    positions: Indices
    attended: Flags
    embedded: Flags

    def __len__(self) -> int:
        return len(self.ids)


class Network:
    def __init__(self, model: Any, encoder: TextEncoder, declared_length: int) -> None:
        self._model = model.eval().requires_grad_(False)
        self._encoder = encoder
        config = model.config
        self.device: torch.device = model.device
        self._drops = config.model_type in _DROPS_EXACTLY and not getattr(config, "is_decoder", 0)
        self._reads_last_token = config.is_encoder_decoder or any(
            getattr(module, "is_causal", False) for module in model.modules()
        )
        if self._reads_last_token and config.pad_token_id is None:
            config.pad_token_id = -1  # it refuses batches without one, though ours have no padding
        # RoBERTa counts positions from after its padding id, so two of its 514 are unusable.
        positions = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", 0)
        reserved = getattr(positions, "padding_idx", None)
        self._first_position = 0 if reserved is None else reserved + 1
        limits = (
            (getattr(config, "max_position_embeddings", 0) or 0) - self._first_position,
            declared_length,
        )
        length = min((n for n in limits if 0 < n < 10**9), default=_UNDECLARED_LENGTH)
        self.capacity: int = length - len(encoder.prefix) - len(encoder.suffix)

    def row(self, ids: Indices, keep: Flags | None = None, masking: Masking = "attention") -> Row:
        prefix, suffix = self._encoder.prefix, self._encoder.suffix
        all_ids = np.concatenate([prefix, ids, suffix]).astype(np.int64)
        positions = np.arange(len(all_ids)) + self._first_position
        everything = np.ones(len(all_ids), dtype=bool)
        kept = everything
        if keep is not None:
            kept = np.pad(keep, (len(prefix), len(suffix)), constant_values=True)
        if masking == "zeroing":
            return Row(all_ids, positions, everything, kept)
        # A head that reads the last token would see that token however attention is masked.
        if not (self._drops or self._reads_last_token):
            return Row(all_ids, positions, kept, everything)
        if not kept.any():
            return self.row(np.array([self._encoder.padding_id]))
        return Row(all_ids[kept], positions[kept], everything[kept], everything[kept])

    def can_share_batch(self, longest: Row, other: Row) -> bool:
        if self._drops:
            return len(other) >= 0.8 * len(longest)  # beyond that, padding costs more than it saves
        return len(other) == len(longest)

    def logits(self, rows: Sequence[Row]) -> Tensor:
        zeroing = not all(row.embedded.all() for row in rows)
        gates = self._padded([row.embedded for row in rows], False) if zeroing else None
        logits: Tensor = self._forward(rows, gates, None).logits
        return logits

    def gated_logits(self, ids: Indices, gates: Tensor) -> Tensor:
        """Logits with each word embedding moved from padding (gate 0) to itself (gate 1)."""
        edges = (len(self._encoder.prefix), len(self._encoder.suffix))
        all_gates = torch.nn.functional.pad(gates, edges, value=1.0)
        baseline = self._model.get_input_embeddings()(
            torch.tensor([self._encoder.padding_id], device=self.device)
        )
        logits: Tensor = self._forward([self.row(ids)] * len(gates), all_gates, baseline).logits
        return logits

    def similarities(self, ids: Indices) -> tuple[Tensor, Tensor]:
        """The logits, and each token's cosine with the vector that the head reads."""
        output = self._forward([self.row(ids)], None, None, output_hidden_states=True)
        config = self._model.config
        first = len(self._encoder.prefix)
        if config.is_encoder_decoder:
            states = output.decoder_hidden_states[-1][0]
            first += 1  # the decoder reads the same tokens, one place later
        else:
            states = output.hidden_states[-1][0]
        if self._reads_last_token or getattr(config, "summary_type", None) == "last":
            summary = states[-1]
        elif getattr(config, "classifier_pooling", None) == "mean":
            summary = states.mean(dim=0)
        else:
            summary = states[0]
        cosines = torch.cosine_similarity(states[first : first + len(ids)], summary[None], dim=1)
        return output.logits[0], cosines

    def _forward(
        self, rows: Sequence[Row], gates: Tensor | None, baseline: Tensor | None, **extra: bool
    ) -> Any:
        inputs = {
            "input_ids": self._padded([row.ids for row in rows], self._encoder.padding_id),
            "attention_mask": self._padded([row.attended for row in rows], False).long(),
        }
        if self._drops:
            inputs["position_ids"] = self._padded([row.positions for row in rows], 0)
        with self._gating(gates, baseline):
            return self._model(**inputs, **extra)

    def _padded(self, arrays: Sequence[Indices | Flags], fill: int) -> Tensor:
        batch = np.full((len(arrays), max(map(len, arrays))), fill, dtype=arrays[0].dtype)
        for line, array in zip(batch, arrays, strict=True):
            line[: len(array)] = array
        return torch.from_numpy(batch).to(self.device)

    @contextmanager
    def _gating(self, gates: Tensor | None, baseline: Tensor | None) -> Iterator[None]:
        """Scale word embeddings in place. Unlike `inputs_embeds`, every architecture allows it."""
        if gates is None:
            yield
            return
        if self._model.config.is_encoder_decoder:
            base = self._model.base_model
            shifted = torch.nn.functional.pad(gates.float(), (1, -1), value=1.0)
            targets = [(base.encoder, gates), (base.decoder, shifted)]
        else:
            targets = [(self._model, gates)]
        hooks = [
            part.get_input_embeddings().register_forward_hook(_scaling(part_gates, baseline))
            for part, part_gates in targets
        ]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()


def _scaling(gates: Tensor, baseline: Tensor | None) -> Callable[[Any, Any, Tensor], Tensor]:
    def hook(_module: Any, _inputs: Any, embeddings: Tensor) -> Tensor:
        added_by_model = embeddings.shape[1] - gates.shape[1]  # Longformer pads its own input
        scale = torch.nn.functional.pad(gates.to(embeddings.dtype), (0, added_by_model), value=1.0)
        origin = 0.0 if baseline is None else baseline
        return origin + scale[..., None] * (embeddings - origin)

    return hook
