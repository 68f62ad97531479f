"""Work out which field of a Label Studio task holds the text that was annotated.

An export lacks the labelling configuration, which says so. A result names only a tag of that
configuration, whose name need not be the field's.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from annotations.exchange.formats.common.offsets import squeezed
from annotations.exchange.records import Remarks
from sidu_core.errors import SiduError

Quote = tuple[object, str]  # a region's start, and its words


class TextFields:
    """Is shown every task first, so that a task without spans is read like the others."""

    def __init__(self, chosen: Sequence[str], remarks: Remarks) -> None:
        self._chosen = chosen
        self._remarks = remarks
        self._proofs = Counter[str]()
        self._lengths = Counter[str]()

    def survey(self, data: Mapping[str, Any], quotes: Sequence[Quote]) -> None:
        texts = _texts(data)
        self._lengths.update({key: len(text) for key, text in texts.items()})
        if len(fitting := _fitting(texts, quotes)) == 1:
            self._proofs.update(fitting)

    def of(
        self, data: Mapping[str, Any], quotes: Sequence[Quote], tags: Collection[str], origin: str
    ) -> str:
        if not (texts := _texts(data)):
            raise SiduError("its data has no text")
        if len(named := texts.keys() & tags) > 1:
            raise SiduError(f"its results are on several texts: {', '.join(sorted(named))}")
        if self._chosen:
            if self._chosen[0] not in texts:
                raise SiduError(
                    f"its data has no text {self._chosen[0]}; it has {', '.join(texts)}"
                )
            return self._chosen[0]
        candidates = _fitting(texts, quotes) or list(texts)
        key = max(
            candidates, key=lambda x: (self._proofs[x], x in named, x == "text", self._lengths[x])
        )
        if candidates[1:] and not (self._proofs[key] or key in named or key == "text"):
            self._remarks.add(
                f"Tasks whose text was taken from the longest field, {key!r}; "
                "--column text=NAME chooses another",
                origin,
            )
        return key


def _texts(data: Mapping[str, Any]) -> dict[str, str]:
    return {key: value for key, value in data.items() if isinstance(value, str)}


def _fitting(texts: Mapping[str, str], quotes: Sequence[Quote]) -> list[str]:
    """The fields that have the quotes at their offsets or, failing that, anywhere."""
    if not quotes:
        return []
    exact = [
        key
        for key, text in texts.items()
        if all(isinstance(start, int) and text.startswith(quote, start) for start, quote in quotes)
    ]
    if exact:
        return exact
    loose = {key: squeezed(text) for key, text in texts.items()}
    return [key for key, text in loose.items() if all(squeezed(x) in text for _, x in quotes)]
