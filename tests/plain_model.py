"""The plain, unoptimised computation, straight through transformers, to check the scorer by."""

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification


class PlainModel:
    def __init__(self, folder, text, windows=None, pooling=None):
        self.model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
        encoding = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text)
        self.ids = torch.tensor(encoding.ids[1:-1])
        self.word_ids = np.array(encoding.word_ids[1:-1])
        self.windows = windows or [slice(0, len(self.ids))]
        self.multi_label = self.model.config.problem_type == "multi_label_classification"
        self.pooling = pooling or ("max" if self.multi_label else "mean")

    def framed(self, ids):
        return torch.cat([torch.tensor([0]), ids, torch.tensor([2])])[None]

    def pool(self, logits):
        return torch.stack(logits).amax(0) if self.pooling == "max" else torch.stack(logits).mean(0)

    def run(self, part=None, **inputs):
        if self.model.config.model_type == "longformer":
            shape = inputs.get("input_ids", inputs.get("inputs_embeds")).shape[:2]
            inputs["global_attention_mask"] = torch.zeros(shape, dtype=torch.long)
            inputs["global_attention_mask"][:, 0] = 1
        return (part or self.model)(**inputs)

    @torch.no_grad()
    def logits(self, keep=None, masking="attention"):
        keep = torch.ones(len(self.ids)) if keep is None else torch.tensor(np.array(keep, float))
        per_window = []
        for window in self.windows:
            ids = self.framed(self.ids[window])
            mask = torch.nn.functional.pad(keep[window], (1, 1), value=1)[None]
            if masking == "attention":
                output = self.run(input_ids=ids, attention_mask=mask.long())
            else:
                embeddings = self.model.get_input_embeddings()(ids) * mask[..., None].float()
                output = self.run(inputs_embeds=embeddings)
            per_window.append(output.logits[0])
        return self.pool(per_window).double()

    def probability(self, keep, label, masking="attention"):
        logits = self.logits(keep, masking)
        return float((logits.sigmoid() if self.multi_label else logits.softmax(0))[label])

    def log_odds(self, keep, label):
        probability = self.probability(keep, label)
        return np.log(probability / (1 - probability))

    @torch.no_grad()
    def cosines(self):
        found = []
        for window in self.windows:
            ids = self.framed(self.ids[window])
            states = self.run(self.model.base_model, input_ids=ids).last_hidden_state[0]
            by_mean = getattr(self.model.config, "classifier_pooling", None) == "mean"
            summary = states.mean(0) if by_mean else states[0]
            found += [float(h @ summary / h.norm() / summary.norm()) for h in states[1:-1]]
        return np.array(found)
