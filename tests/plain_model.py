"""The plain, unoptimised computation, straight through transformers, to check the scorer by."""

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification


class PlainModel:
    def __init__(self, folder, text, windows=None):
        self.model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
        encoding = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text)
        self.ids = torch.tensor(encoding.ids[1:-1])
        self.word_ids = np.array(encoding.word_ids[1:-1])
        self.windows = windows or [slice(0, len(self.ids))]
        self.multi_label = self.model.config.problem_type == "multi_label_classification"

    def framed(self, ids):
        return torch.cat([torch.tensor([0]), ids, torch.tensor([2])])[None]

    def pool(self, logits):
        return torch.stack(logits).amax(0) if self.multi_label else torch.stack(logits).mean(0)

    @torch.no_grad()
    def logits(self, keep=None, masking="attention"):
        keep = torch.ones(len(self.ids)) if keep is None else torch.tensor(np.array(keep, float))
        per_window = []
        for window in self.windows:
            ids = self.framed(self.ids[window])
            mask = torch.nn.functional.pad(keep[window], (1, 1), value=1)[None]
            if masking == "attention":
                output = self.model(input_ids=ids, attention_mask=mask.long())
            else:
                embeddings = self.model.get_input_embeddings()(ids) * mask[..., None].float()
                output = self.model(inputs_embeds=embeddings)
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
            states = self.model.base_model(self.framed(self.ids[window])).last_hidden_state[0]
            found += [float(h @ states[0] / h.norm() / states[0].norm()) for h in states[1:-1]]
        return np.array(found)
