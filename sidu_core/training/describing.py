"""Make a classifier from its labels' names and descriptions alone."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from sidu_core.errors import SiduError
from sidu_core.models.card import Card, LearntFrom, ModelLabel
from sidu_core.networks.passage_network import LAYERS_READ, PassageHead
from sidu_core.text.files import naming
from sidu_core.training.embeddings import SentenceEncoder
from sidu_core.training.run import Run

# Similarity runs from 0 for unrelated sentences to 1 for the description itself.
_SLOPE = 30.0
_EVEN_ODDS_AT = 0.45
# Encoders differ in how alike they find unrelated sentences; these show where that level lies.
_UNRELATED = (
    "The meeting was moved to a room on the second floor.",
    "A light wind came up from the west in the afternoon.",
    "Further details are given in the next section.",
    "She put the key on the table and went outside.",
    "The values in the table were rounded to two places.",
    "Der Zug hielt kurz an einem kleinen Bahnhof.",
    "Die folgende Liste ist nach dem Alphabet geordnet.",
    "Im Garten stehen drei alte Bäume.",
)


def label_directions(encoder: SentenceEncoder, labels: Sequence[ModelLabel]) -> Tensor:
    """Weights under which a sentence's logit is its cosine with a label's name and description.

    Each line of a description counts alone, so it may list several examples.
    """
    rows = []
    for label in labels:
        name = re.sub(r"_+", " ", label.name).strip() or label.name
        lines = [f"{name}: {line}" for line in label.description.splitlines() if line.strip()]
        with naming(f"label {label.name}"):
            named, *described = (_sense(encoder.meaning(text)) for text in (name, *lines))
        rows.append(named + torch.stack(described).mean(dim=0) if described else named)
    return normalize(torch.stack(rows))


def describe(run: Run) -> Card:
    dataset = run.dataset
    if len(dataset.labels) < (1 if dataset.multi_label else 2):
        raise SiduError("describe at least one label, or two if they exclude each other")
    run.destination.check()
    run.report("Loading the encoder")
    encoder = SentenceEncoder(run.base, run.device)
    directions = label_directions(encoder, dataset.labels)
    unrelated = torch.stack(list(map(encoder.meaning, _UNRELATED)))
    floor = (unrelated @ directions.T).mean(dim=0).clamp(max=0.99)
    slopes = _SLOPE / (1 - floor)
    head = PassageHead(slopes[:, None] * directions, -slopes * floor - _SLOPE * _EVEN_ODDS_AT)
    card = run.card("described", 0.5 if dataset.multi_label else None, encoder=encoder.record)
    run.report("Saving")
    with run.destination.new_folder(card, LearntFrom()) as folder:
        encoder.save_with(head, folder)
    return card


def _sense(features: Tensor) -> Tensor:
    """The encoder's own sentence embedding, with zeros for the other features."""
    width = (len(features) - 1) // LAYERS_READ
    return pad(features[-1 - width : -1], (len(features) - 1 - width, 1))
