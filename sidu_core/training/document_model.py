"""Run a classifier during training: a document's windows go in, and pooled logits come out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint
from transformers.modeling_layers import GradientCheckpointingLayer

from sidu_core.models.head import Head
from sidu_core.models.reading import ReadDocument
from sidu_core.networks.tokens import Frame
from sidu_core.text.ranges import Flags

# Beyond this a batch runs in pieces, which are computed again for the gradient.
_TOKENS_AT_ONCE = {"cpu": 4096, "mps": 4096, "cuda": 16_384}
_LEAST_FILL = 0.5  # of a piece's width, that each of its windows has


@dataclass(frozen=True)
class Item:
    windows: list[Tensor]  # of ids, special tokens included
    truth: Tensor

    @classmethod
    def of(cls, document: ReadDocument, frame: Frame, truth: Flags) -> "Item":
        own = (document.tokens.ids[window].tolist() for window in document.windows)
        windows = [torch.tensor([*frame.prefix, *ids, *frame.suffix]).int() for ids in own]
        return cls(windows, torch.from_numpy(truth).float())

    @property
    def token_count(self) -> int:
        return sum(map(len, self.windows))


def pooled_logits(module: Any, items: Sequence[Item], head: Head, padding: int) -> Tensor:
    """(items, labels). Memory is bounded however many windows a document has."""
    device = next(module.parameters()).device
    windows = [window for item in items for window in item.windows]
    budget = _TOKENS_AT_ONCE[device.type]
    pieces = list(_pieces([len(window) for window in windows], budget))

    def run(piece: list[int]) -> Tensor:
        own = [windows[index].long() for index in piece]
        ids = pad_sequence(own, batch_first=True, padding_value=padding)
        mask = pad_sequence(list(map(torch.ones_like, own)), batch_first=True)
        logits: Tensor = module(input_ids=ids.to(device), attention_mask=mask.to(device)).logits
        return logits.float()

    too_large = len(pieces) > 1 and sum(map(len, windows)) > budget
    if too_large and torch.is_grad_enabled():
        # The tensor tells the checkpoint whose random numbers to replay, for dropout.
        anchor = torch.empty(0, device=device)
        parts = [checkpoint(lambda _, p: run(p), anchor, p, use_reentrant=False) for p in pieces]
    else:
        parts = list(map(run, pieces))
    logits = torch.cat(parts)[np.argsort([index for piece in pieces for index in piece])]
    return torch.stack(list(map(head.pool, logits.split([len(item.windows) for item in items]))))


def label_loss(logits: Tensor, items: Sequence[Item], head: Head) -> Tensor:
    loss = binary_cross_entropy_with_logits if head.multi_label else cross_entropy
    return loss(logits, torch.stack([item.truth for item in items]).to(logits.device))


def pause_between_layers(module: Any, pause: Callable[[], None]) -> None:
    """On a CPU one step takes a minute or more, too long to ignore a cancel or a quicker job."""

    def undisturbed(*_gradient: Tensor) -> None:
        with torch.random.fork_rng(devices=[]):  # dropout must be the same when it is replayed
            pause()

    def before(_layer: Any, inputs: tuple[Any, ...]) -> None:
        undisturbed()
        if inputs and isinstance(inputs[0], Tensor) and inputs[0].requires_grad:
            inputs[0].register_hook(undisturbed)

    for layer in module.modules():
        if isinstance(layer, GradientCheckpointingLayer):
            layer.register_forward_pre_hook(before)


def _pieces(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    piece: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[piece[0]] if piece else 0
        if piece and ((len(piece) + 1) * width > budget or lengths[index] < _LEAST_FILL * width):
            yield piece
            piece = []
        piece.append(index)
    yield piece
