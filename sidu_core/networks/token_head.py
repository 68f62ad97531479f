"""A model's classification head on its own, so that it can be applied to any token's state."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import torch
from torch import Tensor

from sidu_core.networks.precision import computing_in

TokenHead: TypeAlias = Callable[[Tensor], Tensor]  # (..., width) to (..., labels)

# What transformers' classifiers call the parts of their heads, in the order in which they run.
_IN_BASE_MODEL = ("pooler", "pooler_activation")
_ON_TOP = ("pooler", "pre_classifier", "sequence_summary", "head")
_LAST = ("classifier", "classification_head", "score", "logits_proj")


def find_token_head(model: Any, summary: Tensor, logits: Tensor) -> TokenHead | None:
    """The head that turns this summary state into these logits, if it can be put together."""
    for head in _candidates(model):
        try:
            if agree(head(summary), logits):
                return head
        except (RuntimeError, TypeError, ValueError):  # parts that do not fit each other
            continue
    return None


def agree(one: Tensor, other: Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(one, other, rtol=1e-3, atol=1e-4)


def _candidates(model: Any) -> Iterator[TokenHead]:
    own = _parts(model, _ON_TOP + _LAST)
    if hasattr(model, "pre_classifier"):
        own.insert(-1, torch.relu)
    yield _chained(_parts(model.base_model, _IN_BASE_MODEL) + own)
    yield _chained(own)


def _parts(module: Any, names: tuple[str, ...]) -> list[TokenHead]:
    return [part for name in names if (part := getattr(module, name, None)) is not None]


def _chained(parts: list[TokenHead]) -> TokenHead:
    def head(states: Tensor) -> Tensor:
        values = states
        with computing_in(states.device, half=False):
            for part in parts:
                # As sequences of one token, for the parts that pick a token themselves.
                values = part(values.float().reshape(-1, 1, values.shape[-1]))
        return values.reshape(*states.shape[:-1], -1)

    return head
