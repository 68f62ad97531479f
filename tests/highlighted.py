"""Read a highlighted PDF without pdfium, which wrote it. The benchmarks use this too.

pypdf reads the annotations, and Poppler's pdftotext says which words lie under them.
"""

import io
import subprocess
import unicodedata
from typing import NamedTuple

import numpy as np
import pypdf
from selectolax.lexbor import LexborHTMLParser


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
        found = subprocess.run(
            ["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True, check=True
        )
        listed = LexborHTMLParser(found.stdout.decode(errors="replace")).css("page")
        self.pages = {}
        for number, (page, own) in enumerate(
            zip(pypdf.PdfReader(io.BytesIO(pdf)).pages, listed, strict=True), start=1
        ):
            words = own.css("word")
            edges = [[x.attrs[name] for name in ("xmin", "ymin", "xmax", "ymax")] for x in words]
            corners = _in_user_space(np.array(edges, float).reshape(-1, 2, 2), page)
            self.pages[number] = [x.text() for x in words], corners.min(1), corners.max(1)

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


def _in_user_space(points, page):
    """pdftotext counts from the top left of the page as it is shown."""
    left, bottom, right, top = map(float, page.mediabox)
    across, down = points[..., 0], points[..., 1]
    return np.stack(
        {
            0: (left + across, top - down),
            90: (left + down, bottom + across),
            180: (right - across, bottom + down),
            270: (right - down, top - across),
        }[page.rotation % 360],
        axis=-1,
    )
