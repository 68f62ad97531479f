"""Texts of any length, made from the samples' sentences, so that no corpus is needed."""

import random
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sidu_core.text.segments import sentences

SAMPLES = Path(__file__).parent.parent / "sidu_workbench" / "samples.toml"


def long_text(word_count: int) -> str:
    """Numbered paragraphs, each of which starts `Clause N.`"""
    source = _new_sentences()
    paragraphs: list[str] = []
    while word_count > 0:
        paragraphs.append(" ".join([f"Clause {len(paragraphs) + 1}.", *islice(source, 4)]))
        word_count -= len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


def _new_sentences() -> Iterator[str]:
    """The start of one sentence and the end of another. None repeats, so no cache can help."""
    texts = [sample["text"] for sample in tomllib.loads(SAMPLES.read_text("utf-8"))["documents"]]
    pool = [text[start:end].split() for text in texts for start, end in sentences(text)]
    pool = [sentence for sentence in pool if len(sentence) > 5]
    chooser, seen = random.Random(0), set()
    while True:
        first, second = chooser.sample(pool, 2)
        words = first[: -chooser.randint(1, 4)] + second[chooser.randint(1, 4) :]
        if (sentence := " ".join(words)) not in seen:
            seen.add(sentence)
            yield sentence
