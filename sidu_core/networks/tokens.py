"""Turn text into token ids with their ranges. Tokens are never decoded back to text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sidu_core.errors import SiduError
from sidu_core.text.ranges import Indices, Ranges, as_ranges, overlap_bounds
from sidu_core.text.segments import words


@dataclass(frozen=True)
class Tokens:
    """A document's own tokens, without the special ones around each window."""

    ids: Indices
    ranges: Ranges


@dataclass(frozen=True)
class Frame:
    """The special tokens around each window."""

    prefix: tuple[int, ...]
    suffix: tuple[int, ...]
    padding: int

    def __len__(self) -> int:
        return len(self.prefix) + len(self.suffix)


class TextEncoder:
    def __init__(self, tokenizer: Any) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise SiduError("the model's tokenizer gives no offsets; it needs a tokenizer.json")
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "[SEP]" in a document is ordinary text
        self._control_ids = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        probe = self._backend.encode("a")
        own = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        candidates = (tokenizer.pad_token_id, tokenizer.eos_token_id, 0)
        padding = next(token for token in candidates if token is not None)
        self.frame = Frame(tuple(probe.ids[: own[0]]), tuple(probe.ids[own[-1] + 1 :]), padding)

    def encode(self, text: str) -> Tokens:
        # Unlike `encode`, this lets other threads run meanwhile.
        [encoding] = self._backend.encode_batch([text], add_special_tokens=False)
        ids, offsets = encoding.ids, encoding.offsets
        if not self._control_ids.isdisjoint(ids):
            tokens: list[tuple[int, tuple[int, int]]] = []
            for token, span in zip(ids, offsets, strict=True):
                is_control = token in self._control_ids
                tokens += self._spelled_out(text, *span) if is_control else [(token, span)]
            ids, offsets = [token for token, _ in tokens], [span for _, span in tokens]
        if not ids:
            raise SiduError("the model's tokenizer finds nothing to read in this text")
        return Tokens(np.array(ids, dtype=np.int64), _onto_words(as_ranges(offsets), words(text)))

    def _spelled_out(self, text: str, start: int, end: int) -> list[tuple[int, tuple[int, int]]]:
        """SentencePiece has `</s>` among its pieces and matches it even when told not to."""
        return [
            (piece.id, (offset, offset + 1))
            for offset in range(start, end)
            if not text[offset].isspace()
            for piece in self._backend.model.tokenize(text[offset])
        ]


def _onto_words(ranges: Ranges, word_ranges: Ranges) -> Ranges:
    """Trim whitespace off each token. A token that is all whitespace joins the next word."""
    first, stop = overlap_bounds(ranges, word_ranges)
    after_last_word = first == len(word_ranges)
    first = np.minimum(first, len(word_ranges) - 1)
    starts = np.maximum(ranges[:, 0], word_ranges[first, 0])
    starts[after_last_word] = word_ranges[-1, 1] - 1
    ends = np.minimum(ranges[:, 1], word_ranges[np.maximum(stop - 1, 0), 1])
    return np.column_stack([starts, np.maximum(ends, starts + 1)])
