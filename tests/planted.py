"""Documents whose labels follow a rule: each label has a sentence that stands among filler."""

import json
import random

from sidu_core.models.card import ModelLabel
from sidu_core.text.freezing import text_hash
from sidu_core.training.dataset import Dataset, Example, prepare
from sidu_core.training.run import Run
from sidu_core.training.saving import Destination
from sidu_core.training.status import Reporter

CUES = {
    "music": "The music is good.",
    "sleep": "My friend fell asleep.",
    "rain": "It rains all day.",
}
FILLER = ("I left early.", "The film starts well.", "Nothing else stays.", "The jokes are old.")


def records(count=60, labels=("music", "sleep"), *, multi_label=False, sentences=3):
    """As lines of the native format."""
    chance, found = random.Random(0), {}
    while len(found) < count:
        own = [label for label in labels if chance.random() < 0.5]
        own = own if multi_label else [labels[len(found) % len(labels)]]
        parts = [*chance.choices(FILLER, k=sentences), *(CUES[label] for label in own)]
        text = " ".join(chance.sample(parts, len(parts)))
        places = {label: text.index(CUES[label]) for label in own}
        spans = [{"start": at, "end": at + len(CUES[x]), "label": x} for x, at in places.items()]
        found[text] = {"text": text, "labels": own, "spans": spans}
    return [line | {"name": f"No. {number}"} for number, line in enumerate(found.values())]


def write_jsonl(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path


def planted_run(base, folder, watch=lambda _status: None, **settings):
    lines = records(**settings)
    texts = {text_hash(line["text"]): line["text"] for line in lines}
    examples = [
        Example(
            text_hash=text_hash(line["text"]),
            word_count=len(line["text"].split()),
            labels=line["labels"],
            spans=[tuple(span.values()) for span in line["spans"]],
        )
        for line in lines
    ]
    raw = Dataset(
        project="Planted",
        labels=[ModelLabel(name=name) for name in settings.get("labels", ("music", "sleep"))],
        multi_label=settings.get("multi_label", False),
        examples=examples,
    )
    return Run(
        dataset=prepare(raw, 0),
        read_text=texts.__getitem__,
        base=str(base),
        destination=Destination(folder),
        report=Reporter(watch),
    )
