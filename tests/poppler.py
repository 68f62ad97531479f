"""A PDF's words and their places according to pdftotext, for tests and benchmarks."""

import html
import re
import subprocess
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pypdfium2

_WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>', re.S)


class Printed(NamedTuple):
    text: str
    box: tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's own space
    line: int  # pdftotext's number for its line, or where it starts in our text


def their_words(data, password=""):
    """For each page's number, the words that pdftotext finds there."""
    command = ["pdftotext", "-bbox-layout", "-cropbox", "-upw", password, "-", "-"]
    told = subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()
    pdf, pages = pypdfium2.PdfDocument(data, password or None), {}
    for index, content in enumerate(told.split("<page ")[1:]):
        bounds, rotation = pdf[index].get_bbox(), pdf[index].get_rotation()
        pages[index + 1] = [
            Printed(
                html.unescape(text), _in_own_space(*map(float, edges), bounds, rotation), number
            )
            for number, line in enumerate(content.split("<line "))
            for *edges, text in _WORD.findall(line)
            if text.strip()
        ]
    return pages


def our_words(document):
    pages, boxes = defaultdict(list), document.boxes
    for (start, end), page, box in zip(
        boxes.ranges.tolist(), boxes.pages.tolist(), boxes.boxes.tolist(), strict=True
    ):
        pages[page].append(Printed(document.text[start:end], tuple(box), start))
    return pages


def overlaps(ours, theirs):
    """For each pair, the share of the narrower that they have in common, across and up."""
    one = np.array([word.box for word in ours]).reshape(-1, 1, 2, 2)
    other = np.array([word.box for word in theirs]).reshape(1, -1, 2, 2)
    common = np.minimum(one[:, :, 1], other[:, :, 1]) - np.maximum(one[:, :, 0], other[:, :, 0])
    narrower = np.minimum(one[:, :, 1] - one[:, :, 0], other[:, :, 1] - other[:, :, 0])
    return (common + 0.01) / (narrower + 0.01)


def _in_own_space(x, y, other_x, other_y, bounds, rotation):
    """pdftotext measures from the top left corner of the page as it is shown."""
    left, bottom, right, top = bounds
    return {
        0: (left + x, top - other_y, left + other_x, top - y),
        90: (left + y, bottom + x, left + other_y, bottom + other_x),
        180: (right - other_x, bottom + y, right - x, bottom + other_y),
        270: (right - other_y, top - other_x, right - y, top - x),
    }[rotation]
