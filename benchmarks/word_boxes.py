"""How many of a PDF's words have a box where they stand on the page?

    python -m benchmarks.word_boxes

The truth is `pdftotext -bbox`. Scans are pictures of real pages at 200 dpi, and their truth is that
of the page before it was scanned. Words in the lines that the reader lists as removed are not
counted, and neither are words without a letter or digit.

A word is *placed* if our boxes cover 80% of its length, cross half of its height, and are at most
twice as high as the tallest true word under them. That need not be the word itself, because
pdftotext makes a word of each index, as of the 2 in x². The second figure also asks that the
text under those boxes has the word's letters and digits, so on scans it includes OCR's mistakes.
"""

import io
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pypdfium2

from benchmarks.files import DOCUMENTS, real_pages
from sidu_core.readers.any_document import read_document
from tests.made_files import with_scanned_pages
from tests.poppler import Printed, our_words, overlaps, their_words

GAZETTE, STANDARD = "federal-register-2020-17221.pdf", "NIST.FIPS.197.pdf"
WHOLE = (GAZETTE, STANDARD, "GeoTopo-komprimiert.pdf", "google-doc-document.pdf")
Truth = dict[int, list[Printed]]


def as_it_is(data: bytes) -> tuple[bytes, Truth]:
    return data, their_words(data)


def rotated(data: bytes) -> tuple[bytes, Truth]:
    """Each page is shown a quarter further round than the last."""
    pdf = pypdfium2.PdfDocument(data)
    for index, page in enumerate(pdf):
        page.set_rotation(90 * (index + 1) % 360)
    pdf.save(out := io.BytesIO())
    return as_it_is(out.getvalue())


def drawn_sideways(data: bytes) -> tuple[bytes, Truth]:
    source, made = pypdfium2.PdfDocument(data), pypdfium2.PdfDocument.new()
    for index in range(len(source)):
        width, height = source.get_page_size(index)
        content, page = (
            source.page_as_xobject(index, made).as_pageobject(),
            made.new_page(height, width),
        )
        content.transform(pypdfium2.PdfMatrix(0, 1, -1, 0, height, 0))
        page.insert_obj(content)
        page.gen_content()
    made.save(out := io.BytesIO())
    return as_it_is(out.getvalue())


def scanned(data: bytes, degrees: float = 0) -> tuple[bytes, Truth]:
    truth, size = their_words(data), pypdfium2.PdfDocument(data).get_page_size(0)
    unseen = read_document(data, "pdf").structure.removed
    for page, words in truth.items():
        gone = {
            x
            for one in unseen
            if (one.page, one.kind) == (page, "invisible")
            for x in one.text.split()
        }
        truth[page] = [
            word._replace(box=turned(word.box, size, degrees))
            for word in words
            if not (word.text in gone and min(word.box[1], word.box[0], size[0] - word.box[2]) < 30)
        ]
    return with_scanned_pages(data, *truth, degrees=degrees), truth


def turned(box: tuple, size: tuple[float, float], degrees: float) -> tuple:
    """About the page's middle. A slight turn moves a word's box and keeps its shape."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners, page = np.reshape(box, (2, 2)), np.array(size)
    half, order = (corners[1] - corners[0]) / 2, -1 if degrees % 180 == 90 else 1
    middle = (corners.mean(0) - page / 2) @ [[cos, sin], [-sin, cos]] + page[::order] / 2
    return (*(middle - half[::order]), *(middle + half[::order]))


def letters(text: str) -> Counter:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def judged(data: bytes, truth: Truth) -> Iterator[tuple[bool, bool]]:
    """For each true word, whether it is placed, and whether with its text."""
    document = read_document(data, "pdf")
    found = our_words(document)
    for page, words in truth.items():
        own, on_page = found[page], document.boxes.pages == page
        boxes = np.array([word.box for word in own]).reshape(-1, 2, 2)
        along = int(np.median(document.boxes.turns[on_page])) % 2 if own else 0
        true_heights = [word.box[3 - along] - word.box[1 - along] for word in words]
        is_under = (overlaps(own, words) > 0.5).all(axis=2)
        tallest = (is_under * true_heights).max(axis=1, initial=0)
        removed = Counter(
            x for one in document.structure.removed if one.page == page for x in one.text.split()
        )
        for word in (word for word in words if letters(word.text)):
            low, high = np.reshape(word.box, (2, 2))
            common = np.minimum(boxes[:, 1], high) - np.maximum(boxes[:, 0], low)
            heights, height = (boxes[:, 1] - boxes[:, 0])[:, 1 - along], (high - low)[1 - along]
            over = (common[:, along] > 0) & (common[:, 1 - along] >= 0.5 * height)
            if not over.any() and removed[word.text]:
                removed[word.text] -= 1
                continue
            over &= heights <= 2 * np.maximum(height, tallest)
            is_placed = common[over, along].sum() >= 0.8 * (high - low)[along]
            under = letters("".join(own[index].text for index in np.flatnonzero(over)))
            yield is_placed, is_placed and letters(word.text) <= under


def samples() -> Iterator[tuple[str, Callable[[], tuple[bytes, Truth]]]]:
    for name in WHOLE:
        yield name, partial(as_it_is, (DOCUMENTS / name).read_bytes())
    columns, plain = real_pages(GAZETTE, range(1, 5), 4), real_pages(STANDARD, (0, 1, 8, 29), 4)
    yield "Three columns, with /Rotate", partial(rotated, columns)
    yield "Three columns, drawn sideways", partial(drawn_sideways, columns)
    for title, data in (("three columns", columns), ("the standard", plain)):
        for how, degrees in (("", 0), (", skewed by 1.5°", 1.5), (", on its side", 90)):
            yield f"Scan of {title}{how}", partial(scanned, data, degrees)


def main() -> None:
    print("| PDF | Words | Placed | Placed with their text |\n|---|--:|--:|--:|")
    for title, make in samples():
        results = np.array(list(judged(*make())))
        placed, read = results.mean(axis=0)
        print(f"| {title} | {len(results):,} | {placed:.1%} | {read:.1%} |", flush=True)


if __name__ == "__main__":
    main()
