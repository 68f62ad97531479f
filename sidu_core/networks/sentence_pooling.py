"""How an encoder's token states become one vector for a sentence. Loads no torch."""

from typing import Literal, TypeAlias

SentencePooling: TypeAlias = Literal["mean", "cls"]
