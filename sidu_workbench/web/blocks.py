"""Cut a text into the rows in which the viewer lays panes side by side."""

import re

import numpy as np

from sidu_core.text.segments import sentences, words

_SHORTEST = 200
_LONGEST = 900


def block_starts(text: str) -> list[int]:
    """Rows end at a line end where they can, else at a sentence, else at a word."""
    line_starts = np.array([match.end() for match in re.finditer(r"\n+", text)], dtype=np.int64)
    places = (line_starts, sentences(text)[:, 0], words(text)[:, 0])
    starts = [0]
    while True:
        earliest, latest = starts[-1] + _SHORTEST, min(starts[-1] + _LONGEST, len(text))
        within = [kind[slice(*np.searchsorted(kind, [earliest, latest]))] for kind in places]
        if len(within[0]):
            starts.append(int(within[0][0]))
        elif latest == len(text):
            return starts
        else:
            starts.append(next((int(kind[-1]) for kind in within if len(kind)), latest))
