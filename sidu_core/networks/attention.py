"""Fused attention over tokens that keep their positions when others are left out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from sidu_core.networks.batch import Batch
from sidu_core.networks.precision import computing_in

_SMALLEST_BLOCK = 128


class FullAttention:
    """Queries, keys, values and the result are (rows, tokens, heads, size)."""

    def __init__(self, batch: Batch) -> None:
        self._allowed = None if batch.attends_all else batch.attended[:, None, None]

    def __call__(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return _attend(query, key, value, self._allowed)


class LocalAttention:
    """Each token sees those within `reach` positions, and the first one too if that is global.

    Leaving tokens out only brings the rest closer, so a block of queries finds all its keys
    within `reach` places of itself. Time and memory thus grow linearly with the length.
    """

    def __init__(self, batch: Batch, reach: int, *, first_is_global: bool) -> None:
        self._length = batch.ids.shape[1]
        self._first_is_global = first_is_global
        block = max(reach, _SMALLEST_BLOCK)
        is_short = self._length <= block + 2 * reach
        self._block, self._margin = (self._length, 0) if is_short else (block, reach)
        asking = self._queries(batch.positions)[:, :, None]
        asked = self._keys(batch.positions)[:, None, :]
        allowed = (asked >= asking - reach) & (asked <= asking + reach)
        if first_is_global:
            allowed &= asked > 0
        allowed &= self._keys(batch.attended)[:, None, :]
        allowed[:, :, 0] |= first_is_global
        allowed[:, :, 0] |= ~allowed.any(dim=2)  # padding must see something, or it becomes NaN
        self._allowed = allowed[:, None]

    def __call__(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        blocks = _attend(self._queries(query), self._keys(key), self._keys(value), self._allowed)
        return blocks.reshape(len(query), -1, *query.shape[2:])[:, : self._length]

    def _queries(self, values: Tensor) -> Tensor:
        return self._padded(values, 0).reshape(-1, self._block, *values.shape[2:])

    def _keys(self, values: Tensor) -> Tensor:
        size = self._block + 2 * self._margin
        blocks = self._padded(values, self._margin).unfold(1, size, self._block).movedim(-1, 2)
        if self._first_is_global:
            first = values[:, None, :1].expand(-1, blocks.shape[1], *[-1] * (values.dim() - 1))
            blocks = torch.cat([first, blocks], dim=2)
        return blocks.flatten(0, 1)

    def _padded(self, values: Tensor, margin: int) -> Tensor:
        to_whole_blocks = -self._length % self._block
        return pad(values, (0, 0) * (values.dim() - 2) + (margin, margin + to_whole_blocks))


def first_token_weights(
    states: Tensor, attended: Tensor, heads: int, query: nn.Linear, key: nn.Linear
) -> Tensor:
    """How much the first token attends to each token, as (rows, heads, tokens).

    One query can be carried back through the key weights, so no token is projected. The key's
    bias shifts all scores alike.
    """
    with computing_in(states.device, half=False):
        asked = query(states[:, 0]).unflatten(1, (heads, -1))
        probes = torch.einsum("rhs,hsw->rhw", asked, key.weight.view(heads, -1, states.shape[-1]))
        scores = probes @ states.mT * asked.shape[-1] ** -0.5
        return torch.softmax(scores.masked_fill(~attended[:, None], -torch.inf), dim=-1)


def first_token_attention(
    states: Tensor, attended: Tensor, heads: int, query: nn.Linear, key: nn.Linear, value: nn.Linear
) -> Tensor:
    """What the first token reads, as (rows, 1, width). States are mixed first, then projected."""
    with computing_in(states.device, half=False):
        mixed = first_token_weights(states, attended, heads, query, key) @ states
        read = torch.einsum("rhw,hsw->rhs", mixed, value.weight.view(heads, -1, states.shape[-1]))
        return (read.flatten(1) + value.bias)[:, None]


def _attend(query: Tensor, key: Tensor, value: Tensor, allowed: Tensor | None) -> Tensor:
    by_head = [part.transpose(1, 2) for part in (query, key, value)]
    return scaled_dot_product_attention(by_head[0], by_head[1], by_head[2], allowed).transpose(1, 2)
