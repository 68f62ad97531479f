"""Run the common encoders layer by layer, on their own weights, doing only what is needed.

Unlike transformers' forward pass, this leaves suppressed tokens out, computes only the first
token in the last layer, keeps local attention local, and never waits for the device.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sidu_core.networks.attention import (
    FullAttention,
    LocalAttention,
    first_token_attention,
    first_token_weights,
)
from sidu_core.networks.batch import Batch
from sidu_core.networks.layer_steps import LayerSteps
from sidu_core.networks.precision import computing_in

_Projections = tuple[nn.Linear, nn.Linear, nn.Linear]  # query, key, value
_Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


class Encoded(NamedTuple):
    summary: Tensor  # what the head reads
    last: Tensor  # of the first token alone, if only the summary was asked for
    last_but_one: Tensor
    attention: Tensor | None = None  # of the first token in the last two layers, (rows, tokens)


class DirectEncoder(ABC):
    def __init__(self, model: Any, padding: Tensor) -> None:
        self._base = model.base_model
        self._config = model.config
        self._padding = padding

    @abstractmethod
    def encode(self, batch: Batch, steps: LayerSteps, *, summary_only: bool) -> Encoded:
        """The hidden states, on the scale that the head expects."""

    def _word_embeddings(self, batch: Batch) -> Tensor:
        return batch.gated(self._base.get_input_embeddings()(batch.ids), self._padding)


@dataclass(frozen=True)
class _BertLayer:
    projections: _Projections
    first_token: _Projections  # Longformer's global token has weights of its own
    reach: int | None
    finish: Callable[[Tensor, Tensor], Tensor]  # from what attention read, and the layer's input


class BertEncoder(DirectEncoder):
    """BERT, DistilBERT, the RoBERTa family and Longformer."""

    def __init__(self, model: Any, padding: Tensor) -> None:
        super().__init__(model, padding)
        self._first_position = first_position(model)
        self._heads = self._config.num_attention_heads
        if self._config.model_type == "distilbert":
            self._layers = list(map(_distilbert_layer, self._base.transformer.layer))
        else:
            self._layers = list(map(_bert_layer, self._base.encoder.layer))

    def hidden_states(self, batch: Batch, steps: LayerSteps) -> list[Tensor]:
        """The embeddings, and then each layer's output."""
        states, attentions = [self._embedded(batch)], self._attentions(batch)
        for layer in self._layers:
            run = partial(self._layer, layer, attentions[layer.reach], batch)
            states.append(steps.run(run, states[-1]))
        return states

    def encode(self, batch: Batch, steps: LayerSteps, *, summary_only: bool) -> Encoded:
        states, attentions = self._embedded(batch), self._attentions(batch)
        weights = []
        for depth_left, layer in enumerate(self._layers, -len(self._layers)):
            before = states
            if not summary_only and depth_left >= -2:
                query, key, _ = layer.first_token
                weights.append(first_token_weights(before, batch.attended, self._heads, query, key))
            if summary_only and layer is self._layers[-1]:
                with computing_in(states.device, half=False):
                    states = layer.finish(self._first_reads(layer, batch, before), before[:, :1])
            else:
                run = partial(self._layer, layer, attentions[layer.reach], batch)
                states = steps.run(run, before)
        attention = torch.cat(weights, dim=1).mean(dim=1) if weights else None
        return Encoded(states[:, 0], states, before, attention)

    def _embedded(self, batch: Batch) -> Tensor:
        states: Tensor = self._base.embeddings(
            input_ids=None,
            inputs_embeds=self._word_embeddings(batch),
            position_ids=batch.positions + self._first_position,
        )
        return states

    def _attentions(self, batch: Batch) -> dict[int | None, _Attention]:
        return {
            reach: LocalAttention(batch, reach, first_is_global=True)
            if reach
            else FullAttention(batch)
            for reach in {layer.reach for layer in self._layers}
        }

    def _layer(self, layer: _BertLayer, attend: _Attention, batch: Batch, states: Tensor) -> Tensor:
        parts = (project(states).unflatten(2, (self._heads, -1)) for project in layer.projections)
        read = attend(*parts).flatten(2)
        if layer.reach:
            first = self._first_reads(layer, batch, states).to(read.dtype)
            read = torch.cat([first, read[:, 1:]], dim=1)
        return layer.finish(read, states)

    def _first_reads(self, layer: _BertLayer, batch: Batch, states: Tensor) -> Tensor:
        return first_token_attention(states, batch.attended, self._heads, *layer.first_token)


def _bert_layer(layer: Any) -> _BertLayer:
    def finish(read: Tensor, states: Tensor) -> Tensor:
        mixed = layer.attention.output(read, states)
        result: Tensor = layer.output(layer.intermediate(mixed), mixed)
        return result

    own = layer.attention.self
    projections = (own.query, own.key, own.value)
    if not hasattr(own, "query_global"):
        return _BertLayer(projections, projections, None, finish)
    first_token = (own.query_global, own.key_global, own.value_global)
    return _BertLayer(projections, first_token, own.one_sided_attn_window_size, finish)


def _distilbert_layer(layer: Any) -> _BertLayer:
    def finish(read: Tensor, states: Tensor) -> Tensor:
        mixed = layer.sa_layer_norm(layer.attention.out_lin(read) + states)
        result: Tensor = layer.output_layer_norm(layer.ffn(mixed) + mixed)
        return result

    projections = (layer.attention.q_lin, layer.attention.k_lin, layer.attention.v_lin)
    return _BertLayer(projections, projections, None, finish)


class _ModernBertEncoder(DirectEncoder):
    def encode(self, batch: Batch, steps: LayerSteps, *, summary_only: bool) -> Encoded:
        states = self._base.embeddings(inputs_embeds=self._word_embeddings(batch))
        reach = self._config.sliding_window
        attentions: dict[str, _Attention] = {
            "full_attention": FullAttention(batch),
            "sliding_attention": LocalAttention(batch, reach, first_is_global=False),
        }
        rotations = {
            kind: self._base.rotary_emb(states, batch.positions, kind)
            for kind in set(self._config.layer_types)
        }
        for layer, kind in zip(self._base.layers, self._config.layer_types, strict=True):
            before = states
            states = steps.run(
                partial(self._layer, layer, attentions[kind], rotations[kind]), before
            )
        states = self._base.final_norm(states)
        summary = batch.mean(states) if self._config.classifier_pooling == "mean" else states[:, 0]
        return Encoded(summary, states, before if summary_only else self._base.final_norm(before))

    def _layer(
        self, layer: Any, attend: _Attention, rotation: tuple[Tensor, Tensor], states: Tensor
    ) -> Tensor:
        from transformers.models.modernbert.modeling_modernbert import apply_rotary_pos_emb

        shape = (3, self._config.num_attention_heads, -1)
        query, key, value = layer.attn.Wqkv(layer.attn_norm(states)).unflatten(2, shape).unbind(2)
        query, key = apply_rotary_pos_emb(query, key, *rotation, unsqueeze_dim=2)
        states = states + layer.attn.Wo(attend(query, key, value).flatten(2))
        result: Tensor = states + layer.mlp(layer.mlp_norm(states))
        return result


DIRECT_ENCODERS: dict[str, Callable[[Any, Tensor], DirectEncoder]] = {
    "bert": BertEncoder,
    "camembert": BertEncoder,
    "distilbert": BertEncoder,
    "longformer": BertEncoder,
    "modernbert": _ModernBertEncoder,
    "roberta": BertEncoder,
    "xlm-roberta": BertEncoder,
}


def first_position(model: Any) -> int:
    """RoBERTa counts positions from after its padding id, so two of its 514 are unusable."""
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    reserved: int | None = getattr(table, "padding_idx", None)
    return 0 if reserved is None else reserved + 1
