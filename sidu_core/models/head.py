"""Pool the logits of a document's windows into its scores."""

from dataclasses import dataclass

import torch
from torch import Tensor

from sidu_core.models.settings import pools_linearly


@dataclass(frozen=True)
class Head:
    label_count: int
    multi_label: bool
    pooling: str

    @property
    def is_linear(self) -> bool:
        return pools_linearly(self.pooling, self.label_count, multi_label=self.multi_label)

    def pool(self, logits: Tensor) -> Tensor:
        """(..., windows, labels) to (..., labels)."""
        if self.pooling == "logsumexp":
            return logits.logsumexp(dim=-2)
        return logits.amax(dim=-2) if self.pooling == "max" else logits.mean(dim=-2)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.multi_label else logits.softmax(dim=-1)

    def log_odds(self, logits: Tensor, label: int) -> Tensor:
        if self.multi_label:
            return logits[..., label]
        others = torch.cat([logits[..., :label], logits[..., label + 1 :]], dim=-1)
        return logits[..., label] - others.logsumexp(dim=-1)
