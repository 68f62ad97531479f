"""Read a highlighted PDF without pdfium, which wrote it. The benchmarks use this too.

pypdf reads the annotations, and Poppler's pdftotext says which words lie under them.
"""

import io
import unicodedata
from typing import NamedTuple

import numpy as np
import pypdf

from tests.poppler import their_words


class Highlight(NamedTuple):
    page: int
    quads: np.ndarray  # each with four points
    entries: dict


def highlights_in(pdf):
    return [
        Highlight(number, np.array(note["/QuadPoints"], float).reshape(-1, 4, 2), note)
        for number, page in enumerate(pypdf.PdfReader(io.BytesIO(pdf)).pages, start=1)
        for note in (one.get_object() for one in page.get("/Annots", ()))
        if note["/Subtype"] == "/Highlight"
    ]


def letters(text):
    """Without what two readers may write differently: spaces, hyphens, ligatures and accents."""
    return "".join(x for x in unicodedata.normalize("NFKD", text) if x.isalnum() and x.isascii())


class PrintedWords:
    """Each page's words, with their boxes in the PDF's user space."""

    def __init__(self, pdf):
        self.pages = {}
        for number, words in their_words(pdf).items():
            corners = np.array([word.box for word in words], float).reshape(-1, 2, 2)
            self.pages[number] = [word.text for word in words], corners[:, 0], corners[:, 1]

    def under(self, highlight):
        """The words whose middles it covers, from each quad's first point to its second."""
        texts, lows, highs = self.pages[highlight.page]
        middles, found = (lows + highs) / 2, []
        for quad in highlight.quads:
            covered = np.flatnonzero(((quad.min(0) <= middles) & (middles <= quad.max(0))).all(1))
            found += covered[np.argsort(middles[covered] @ (quad[1] - quad[0]))].tolist()
        return " ".join(texts[index] for index in dict.fromkeys(found))

    def touching(self, page, box):
        """The words that reach into the middle half of a box."""
        texts, lows, highs = self.pages[page]
        low, high = np.reshape(box, (2, 2))
        margin = (high - low) / 4
        return [
            texts[x]
            for x in np.flatnonzero(((lows < high - margin) & (highs > low + margin)).all(1))
        ]
