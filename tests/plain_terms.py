"""The model format's word features, worked out word by word from its description in the docs."""

import re
import zlib

import numpy as np
from safetensors.numpy import load_file

PART = 2**16
NEGATORS = {"not", "no", "neither", "nor", "never", "nicht", "kein", "keine"}


def hashed(text):
    return zlib.crc32(text.encode()) >> 1


def plain_terms(sentence):
    """For each term its buckets, and the ranges of the words that it needs."""
    terms, previous, negator = [], None, None
    for number, match in enumerate(re.finditer(r"[^\W_]+|\S", sentence)):
        word, place = re.sub(r"\d", "0", match[0].casefold()), match.span()
        if not word[0].isalnum():
            previous, negator = None, None if word in ",;:." else negator
            continue
        padded = f" {word} "
        runs = [padded[at : at + n] for n in (4, 5) for at in range(len(padded) - n + 1)]
        own = hashed(word)
        terms.append(([own % PART, *(2 * PART + hashed(run) % PART for run in runs)], [place]))
        if previous:
            pair = ((previous[0] * 0x9E3779B1 >> 16) ^ own) % PART
            terms.append(([PART + pair], [previous[1], place]))
        if word in NEGATORS:
            negator = number, place
        elif negator and number - negator[0] <= 7:
            terms.append(([3 * PART + own % PART], [negator[1], place]))
        previous = own, place
    return terms


def plain_term_logits(folder, sentence, removed=()):
    """`removed` are the ranges of masked tokens, which take their words' terms with them."""
    head = load_file(folder / "head.safetensors")
    weights = np.zeros((len(head["bias"]), 4 * PART))
    for label, row in enumerate(weights):
        own = slice(*head["term_starts"][label : label + 2])
        row[head["term_buckets"][own]] = head["term_weights"][own]
    buckets = [
        bucket
        for own, words in plain_terms(sentence)
        if not any(a < d and c < b for a, b in words for c, d in removed)
        for bucket in own
    ]
    rarity = head["rarity"][buckets].astype(float)
    return weights[:, buckets] @ rarity / np.sqrt((rarity**2).sum() + 600)
