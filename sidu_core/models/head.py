"""From the logits of windows to a document's scores."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Head:
    multi_label: bool

    @property
    def pooling(self) -> str:
        # One passage is enough for a free label to apply; exclusive classes are a vote.
        return "max" if self.multi_label else "mean"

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

    def predicted(self, probabilities: Tensor) -> list[int]:
        if self.multi_label:
            return [index for index, p in enumerate(probabilities.tolist()) if p >= 0.5]
        return [int(probabilities.argmax())]
