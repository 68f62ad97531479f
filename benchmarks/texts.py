"""Where the corpora lie, and texts of any length for benchmarks that need no corpus."""

import os
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sidu_core.text.segments import sentences
from sidu_workbench.samples import samples

DATA = Path(os.environ.get("SIDU_DATA", "../shared/data"))


def long_text(word_count: int) -> str:
    """Numbered paragraphs, each of which starts `Clause N.`"""
    source = spliced_sentences("reviews")
    paragraphs: list[str] = []
    while word_count > 0:
        paragraphs.append(" ".join([f"Clause {len(paragraphs) + 1}.", *islice(source, 4)]))
        word_count -= len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


def spliced_sentences(sample: str) -> Iterator[str]:
    """The start of one sentence and the end of another. None repeats, so no cache can help."""
    texts = [document.text for document in samples()[sample].documents]
    pool = [text[start:end].split() for text in texts for start, end in sentences(text)]
    pool = [sentence for sentence in pool if len(sentence) > 5]
    chooser, seen = random.Random(0), set()
    while True:
        first, second = chooser.sample(pool, 2)
        words = first[: -chooser.randint(1, 4)] + second[chooser.randint(1, 4) :]
        if (sentence := " ".join(words)) not in seen:
            seen.add(sentence)
            yield sentence
