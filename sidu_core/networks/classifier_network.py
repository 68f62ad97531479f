"""One model on its device, run in the quickest way that gives its own logits."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from sidu_core.errors import SiduError
from sidu_core.models.tokens import Frame
from sidu_core.networks.batch import Batch, BatchBuilder, Row
from sidu_core.networks.direct import DIRECT_ENCODERS, DirectEncoder, first_position
from sidu_core.networks.layer_steps import CHECKPOINT_ABOVE_TOKENS, LayerSteps
from sidu_core.networks.library import LibraryModel
from sidu_core.networks.token_head import agree, find_token_head
from sidu_core.text.ranges import Indices

_UNDECLARED_LENGTH = 512


class Network:
    def __init__(self, model: Any, frame: Frame, declared_length: int, trial: Indices) -> None:
        """Each shortcut is tried on the `trial` tokens, and taken only if it changes nothing."""
        model.eval().requires_grad_(False)
        self._config = model.config
        self.frame = frame
        self.device: torch.device = model.device
        self.depth: int = getattr(self._config, "num_hidden_layers", 24)
        positions = getattr(self._config, "max_position_embeddings", 0) or 0
        limits = (positions - first_position(model), declared_length)
        length = min((n for n in limits if 0 < n < 10**9), default=_UNDECLARED_LENGTH)
        self.capacity: int = length - len(frame)

        padding = model.get_input_embeddings()(torch.tensor([frame.padding], device=self.device))
        self._library = LibraryModel(model, padding)
        self._direct: DirectEncoder | None = None
        trial = trial[: self.capacity]
        whole, half = Row(slice(0, len(trial))), Row(slice(0, len(trial) // 2))
        builder = BatchBuilder(trial, frame, self.device, drops=False)
        with torch.no_grad():
            batch = builder.build([half], "attention")
            logits, _, summary = self._library.inspect(batch, LayerSteps())
            if not logits.isfinite().all():
                raise SiduError("the model's output is not a number; its weights may be damaged")
            self._head = find_token_head(model, summary, logits)
            self._direct = self._checked_direct(model, padding, trial)
            self.pads_exactly = self._direct is not None or (
                not self._library.reads_last_token
                and agree(
                    self.logits(builder.build([whole, half], "attention"), LayerSteps())[1:], logits
                )
            )

    @property
    def is_direct(self) -> bool:
        return self._direct is not None

    @property
    def drops_tokens(self) -> bool:
        # A head that reads the last token would see that token however attention is masked.
        return self.is_direct or self._library.reads_last_token

    @property
    def has_token_head(self) -> bool:
        return self._head is not None

    def logits(self, batch: Batch, steps: LayerSteps) -> Tensor:
        if self._direct is None or self._head is None:
            return self._library.logits(batch, steps)
        return self._head(self._direct.encode(batch, steps, summary_only=True).summary)

    def inspect(self, batch: Batch, steps: LayerSteps) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The logits and, per token, its cosine with the summary, its logits and its attention.

        By the last layer a token has taken on much of its window's verdict, so the layer before
        counts too where its scale is known. Without a token head, all have the window's logits.
        Attention that is not known is even.
        """
        attention = None
        if self._direct is None or self._head is None:
            logits, states, summary = self._library.inspect(batch, steps)
            by_token = self._head(states) if self._head else logits[:, None]
        else:
            summary, states, before, attention = self._direct.encode(
                batch, steps, summary_only=False
            )
            logits, by_token = self._head(summary), (self._head(states) + self._head(before)) / 2
        cosines = torch.cosine_similarity(states.float(), summary.float()[:, None], dim=-1)
        attention = torch.ones_like(cosines) if attention is None else attention
        return logits.float(), cosines, by_token.float().expand(*cosines.shape, -1), attention

    def bytes_per_token(self, length: int, *, gradients: bool) -> int:
        """A generous guess at the activations. Running out of memory corrects it."""
        width = getattr(self._config, "hidden_size", 1024)
        heads = getattr(self._config, "num_attention_heads", 16)
        scores = 0 if self.is_direct else 3 * length * heads  # unfused attention keeps them all
        one_layer = 4 * (28 * width + scores)
        if gradients and length <= CHECKPOINT_ABOVE_TOKENS:
            return int(self.depth * one_layer)
        return int((2 if gradients else 1) * one_layer + 4 * width * self.depth)

    def _checked_direct(self, model: Any, padding: Tensor, trial: Indices) -> DirectEncoder | None:
        kind = DIRECT_ENCODERS.get(self._config.model_type)
        if kind is None or self._head is None or self._library.reads_last_token:
            return None
        row = Row(slice(0, len(trial)), np.arange(len(trial)) % 3 > 0)
        masked, dropped = (
            BatchBuilder(trial, self.frame, self.device, drops=drops).build([row], "attention")
            for drops in (False, True)
        )
        try:
            direct = kind(model, padding)
            logits = self._head(direct.encode(dropped, LayerSteps(), summary_only=True).summary)
        except (AttributeError, ImportError, TypeError):  # another release of transformers
            return None
        return direct if agree(logits, self._library.logits(masked, LayerSteps())) else None
