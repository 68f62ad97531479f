"""Find the words that each reading would leave unread, without running a network."""

from collections.abc import Sequence

import numpy as np

from sidu_core.models.model import Model
from sidu_core.models.selection import select
from sidu_core.models.settings import Settings
from sidu_core.text.ranges import Flags, inside, runs
from sidu_core.text.segments import words


def unread_words(model: Model, text: str, readings: Sequence[Settings]) -> tuple[int, Flags]:
    """The document's length in tokens, and a row per reading of the words that it leaves out."""
    tokens, capacity = model.encoder.encode(text).ranges, model.network.capacity
    unread = (runs(tokens, ~select(text, tokens, settings, capacity)) for settings in readings)
    return len(tokens), np.array([inside(words(text), stretches) for stretches in unread])
