"""Ask an entailment model whether passages make a statement. It is a label's first teacher."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from sidu_core.errors import SiduError
from sidu_core.models import sources
from sidu_core.models.devices import choose_device
from sidu_core.models.loading import loading, pretrained


class EntailmentModel:
    def __init__(self, name: str, device: str) -> None:
        self._device, folder = choose_device(device), sources.locate(name)
        with loading(name, self._device):
            kind = AutoModelForSequenceClassification
            self._tokenizer, module, _ = pretrained(name, folder, kind, self._device)
        self._module = module.to(self._device).eval()
        labels = {str(x).casefold(): index for index, x in module.config.id2label.items()}
        if "entailment" not in labels:
            raise SiduError(f"model {name} is no entailment model: it has no label entailment")
        self._entailment = labels["entailment"]
        self._capacity = min(
            self._tokenizer.model_max_length, module.config.max_position_embeddings - 2
        )

    @torch.inference_mode()
    def judge(self, passages: Sequence[str], statement: str) -> list[float | None]:
        """How likely each passage is to make the statement. None if the two are too long for it."""
        found: list[float | None] = []
        for passage in passages:  # one by one, since padding costs a CPU more than batches gain
            pair = self._tokenizer(" ".join(passage.split()), statement, return_tensors="pt")
            if pair["input_ids"].shape[1] > self._capacity:
                found.append(None)
                continue
            logits = self._module(**pair.to(self._device)).logits[0]
            found.append(float(logits.softmax(dim=0)[self._entailment]))
        return found
