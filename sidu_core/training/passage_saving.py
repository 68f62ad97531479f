"""Save a passage classifier, however it was made. Loads no torch."""

import shutil

from sidu_core.models import sources
from sidu_core.models.card import ENCODER_FOLDER, FORMAT, Card, Encoder, LearntFrom
from sidu_core.models.head_file import HeadWeights, write_head
from sidu_core.training.run import public_name
from sidu_core.training.saving import Destination


def _encoder_record(name: str) -> Encoder:
    folder = sources.locate_base(name)
    weights, pooling = sources.weights_hash(folder), sources.sentence_pooling(folder)
    return Encoder(name=public_name(name), weights=weights, pooling=pooling)


def save_passage_classifier(
    destination: Destination, card: Card, learnt_from: LearntFrom, head: HeadWeights, encoder: str
) -> Card:
    """An encoder that has no Hugging Face name is copied, so that the model can be moved."""
    card = card.model_copy(update={"format": FORMAT, "encoder": _encoder_record(encoder)})
    with destination.new_folder(card, learnt_from) as folder:
        write_head(head, folder)
        if sources.is_path(encoder):
            (folder / ENCODER_FOLDER).mkdir()
            for path in sources.model_files(sources.locate_base(encoder)):
                shutil.copyfile(path, folder / ENCODER_FOLDER / path.name)
    return card
