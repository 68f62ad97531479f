"""From the logits of windows to a document's scores."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Head:
    label_count: int
    multi_label: bool
    pooling: str

    @property
    def is_linear(self) -> bool:
        """Whether a document's log-odds are the mean of its windows'."""
        return self.pooling == "mean" and (self.multi_label or self.label_count == 2)

    def pool(self, logits: Tensor) -> Tensor:
        """(..., windows, labels) to (..., labels)."""
        return logits.amax(dim=-2) if self.pooling == "max" else logits.mean(dim=-2)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.multi_label else logits.softmax(dim=-1)

    def log_odds(self, logits: Tensor, label: int) -> Tensor:
        if self.multi_label:
            return logits[..., label]
        others = torch.cat([logits[..., :label], logits[..., label + 1 :]], dim=-1)
        return logits[..., label] - others.logsumexp(dim=-1)
