"""Texts of any length, made from the samples' sentences, so that no corpus is needed."""

import random
import tomllib
from importlib.resources import files

from sidu_core.text.segments import sentences


def long_text(word_count: int) -> str:
    """Numbered paragraphs, each of which starts `Clause N.`"""
    samples = tomllib.loads((files("sidu_workbench") / "samples.toml").read_text("utf-8"))
    texts = [sample["text"] for sample in samples["documents"]]
    pool = [text[start:end] for text in texts for start, end in sentences(text)]
    chooser = random.Random(0)
    paragraphs: list[str] = []
    while word_count > 0:
        paragraphs.append(" ".join([f"Clause {len(paragraphs) + 1}.", *chooser.sample(pool, 5)]))
        word_count -= len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)
