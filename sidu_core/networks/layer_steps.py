"""Wrap each layer of a network with a chance to pause, and with gradient checkpointing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch.utils.checkpoint import checkpoint

ResultT = TypeVar("ResultT")

CHECKPOINT_ABOVE_TOKENS = 1024


@dataclass(frozen=True)
class LayerSteps:
    """On a CPU one pass over a long window takes many seconds, too long to hold others up."""

    pause: Callable[[], None] | None = None

    def run(self, layer: Callable[..., ResultT], *inputs: Any, **settings: Any) -> ResultT:
        states = inputs[0] if inputs else settings.get("hidden_states")
        if self.pause:
            self.pause()
        if not (isinstance(states, torch.Tensor) and states.requires_grad):
            return layer(*inputs, **settings)
        if pause := self.pause:
            states.register_hook(lambda _gradient: pause())
        if max(states.shape[:2]) <= CHECKPOINT_ABOVE_TOKENS:
            return layer(*inputs, **settings)
        result: ResultT = checkpoint(
            layer, *inputs, use_reentrant=False, preserve_rng_state=False, **settings
        )
        return result
