"""Every PDF at hand must read as pdftotext reads it, word for word and place for place.

Each difference needs a rule that explains it. The last tests show that the rules refuse faults.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path
from statistics import median

import numpy as np
import pypdfium2
import pytest
from scipy.sparse.csgraph import connected_components

from sidu_core.readers.pdf.reader import read_pdf
from sidu_core.text.structure import Removed
from tests.poppler import our_words, overlaps, their_words

CASES = Path(__file__).parents[2] / "cases"
REAL = [
    "GeoTopo-komprimiert.pdf",
    "NIST.FIPS.197.pdf",
    "federal-register-2020-17221.pdf",
    "google-doc-document.pdf",
    "libreoffice-writer-password.pdf",
    "ocr_test.pdf",
    "scotus-transcript-p1.pdf",
]
# What pdftotext takes the Symbol font's glyphs for, and what the pages show.
SYMBOLS = dict(zip("£³mW¢¯˜ØŒºøœß", "≤≥μΩ′⊕⊗⎡⎢⎣⎤⎥⎦", strict=True))
# With the pieces of TeX's brackets and strokes, to which the two programs give different names.
NAMELESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd⎛-⎮✁✚]")
ACCENTS = re.compile("[`´ˆ˜¯¨¸\u0300-\u036f]")
PLAIN_WORD = re.compile(r"[A-ZÄÖÜ]?[a-zäöüß]{2,}")


def spelt(text):
    """Without what we write differently by design: ligatures, raised digits, loose accents."""
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", ACCENTS.sub("", text)))
    return plain.replace("−", "-").replace("\xad", "-")


def characters(words):
    return Counter("".join(spelt(word.text) for word in words))


def height(word):
    return word.box[3] - word.box[1]


def masked(text):
    return re.sub(r"\d+", "#", text)


class Comparison:
    """`explained` counts pdftotext's words by rule, and `faults` lists what no rule explains."""

    def __init__(self, data, password="", spoil=lambda *read: read):
        document = read_pdf(data, [password], lambda _share: None)
        self.ours, removed = spoil(our_words(document), document.structure.removed)
        self.theirs = their_words(data, password)
        self.pdf = pypdfium2.PdfDocument(data, password or None)
        self.remarks = " ".join(map(str, document.remarks))
        self.explained, self.faults = Counter(), []
        self.lines = defaultdict(list)
        for number, words in self.theirs.items():
            for word in words:
                self.lines[number, word.line].append(word.text)
        self.uses = Counter(masked(" ".join(line)) for line in self.lines.values())
        for number in self.theirs:
            Page(self, number, [one for one in removed if one.page == number]).compare()


class Page:
    def __init__(self, whole, number, removed):
        self.whole, self.number = whole, number
        self.ours, self.theirs = whole.ours[number], whole.theirs[number]
        self.kinds = {(word, one.kind) for one in removed for word in one.text.split()}
        self.bounds = whole.pdf[number - 1].get_bbox()
        self.touching = (overlaps(self.ours, self.theirs) > 0.4).all(axis=2)
        self.pairs = {}  # from the place of their word to that of ours

    def compare(self):
        if self.is_a_scan():
            self.whole.explained["scan"] += len(self.theirs)
            return
        self.pair_equal_words()
        self.check_order()
        unexplained = []
        for ours, theirs in self.differences():
            rule = next((rule for rule in self.rules if rule(ours, theirs)), None)
            if rule:
                self.whole.explained[rule.__name__] += len(theirs)
            else:
                unexplained.append((ours, theirs))
        ours, theirs = ([x for one in unexplained for x in one[side]] for side in (0, 1))
        if self.formula(ours, theirs):
            self.whole.explained["formula"] += len(theirs)
        else:
            self.whole.faults += [
                (self.number, *(" ".join(x.text for x in side) for side in one))
                for one in unexplained
            ]

    def is_a_scan(self):
        """We read by OCR where pdftotext has nothing but a stamp in the margins."""
        has_no_text = all(self.is_near_an_edge(word, 0.07) for word in self.theirs)
        return has_no_text and len(self.ours) > len(self.theirs) and "OCR" in self.whole.remarks

    def pair_equal_words(self):
        taken = set()
        for own, its in zip(*self.touching.nonzero(), strict=True):
            ours, theirs = self.ours[own].text, self.theirs[its].text
            ends_a_line = self.whole.lines[self.number, self.theirs[its].line][-1] == theirs
            if own in taken or its in self.pairs:
                continue
            if ours == theirs or spelt(ours) == spelt(theirs):
                self.whole.explained["equal" if ours == theirs else "spelling"] += 1
            elif ends_a_line and f"{spelt(ours)}-" == spelt(theirs):
                self.whole.explained["hyphenation"] += 1
            else:
                continue
            self.pairs[its] = own
            taken.add(own)

    def check_order(self):
        """Words that stand side by side in a line of prose must follow each other."""
        for its, (one, later) in enumerate(pairwise(self.theirs)):
            is_prose = PLAIN_WORD.fullmatch(one.text) and PLAIN_WORD.fullmatch(later.text)
            is_close = one.line == later.line and later.box[0] - one.box[2] < 0.6 * height(one)
            are_found = its in self.pairs and its + 1 in self.pairs
            if is_prose and is_close and are_found and self.pairs[its + 1] != self.pairs[its] + 1:
                self.whole.faults.append((self.number, "torn apart", f"{one.text} {later.text}"))

    def differences(self):
        """The words that are left, in groups that cover each other."""
        own = sorted(set(range(len(self.ours))) - set(self.pairs.values()))
        its = sorted(set(range(len(self.theirs))) - set(self.pairs))
        links = np.zeros((len(own) + len(its),) * 2, bool)
        links[: len(own), len(own) :] = self.touching[np.ix_(own, its)]
        count, groups = connected_components(links, directed=False)
        for group in range(count):
            members = np.flatnonzero(groups == group)
            yield (
                [self.ours[own[x]] for x in members if x < len(own)],
                [self.theirs[its[x - len(own)]] for x in members if x >= len(own)],
            )

    @property
    def rules(self):
        return (
            *(self.running_head, self.line_number, self.watermark, self.invisible),
            *(self.drawn_twice, self.emoji, self.spacing, self.symbol, self.nameless_glyph),
        )

    def is_listed(self, ours, theirs, *kinds):
        return not ours and any((theirs[0].text, kind) in self.kinds for kind in kinds)

    def is_near_an_edge(self, word, share):
        left, bottom, right, top = self.bounds
        x, y = (word.box[0] + word.box[2]) / 2, (word.box[1] + word.box[3]) / 2
        across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
        return min(up, 1 - up) < share or min(across, 1 - across) < 0.05

    def running_head(self, ours, theirs):
        """At the page's very edge, or else a page number or a line that other pages have too."""
        if not self.is_listed(ours, theirs, "header", "footer", "stamp"):
            return False
        line = masked(" ".join(self.whole.lines[self.number, theirs[0].line]))
        recurs = re.fullmatch(r"#|[ivx]+", line) or self.whole.uses[line] > 1
        return self.is_near_an_edge(theirs[0], 0.16 if recurs else 0.07)

    def line_number(self, ours, theirs):
        if not self.is_listed(ours, theirs, "line numbers") or not theirs[0].text.isdigit():
            return False
        return all(theirs[0].box[2] < word.box[0] for word in self.ours)

    def watermark(self, ours, theirs):
        is_listed = self.is_listed(ours, theirs, "watermark")
        return is_listed and height(theirs[0]) > 2 * median(map(height, self.theirs))

    def invisible(self, ours, theirs):
        if not self.is_listed(ours, theirs, "invisible"):
            return False
        left, bottom, right, top = theirs[0].box
        rows = slice(round(self.bounds[3] - top), round(self.bounds[3] - bottom))
        return self.picture[rows, round(left) : round(right)].min() > 250

    @cached_property
    def picture(self):
        return self.whole.pdf[self.number - 1].render(grayscale=True).to_numpy()

    def drawn_twice(self, ours, theirs):
        """pdftotext has a mark twice in one place."""
        lacking = characters(theirs) - characters(ours)
        if not lacking or characters(ours) - characters(theirs):
            return False
        covers = overlaps(self.theirs, theirs).min(axis=2).max(axis=1) > 0.4
        there = characters(compress(self.theirs, covers))
        return all(there[mark] > 1 and not mark.isalnum() for mark in lacking)

    def emoji(self, ours, theirs):
        """pdfium passes over emoji that are drawn as pictures."""
        return not ours and min(theirs[0].text) >= "\U0001f000"

    def spacing(self, ours, theirs):
        """pdftotext parts a word where its type changes. No plain words may be joined or parted."""
        return characters(ours) == characters(theirs) and keeps_plain_words(ours, theirs)

    def symbol(self, ours, theirs):
        lacking = characters(theirs) - characters(ours)
        own = "".join(word.text for word in ours)
        shown = [
            word._replace(
                text="".join(
                    SYMBOLS[x] if SYMBOLS.get(x, "\0") in own and x not in own else x
                    for x in word.text
                )
            )
            for word in theirs
        ]
        return (lacking or shown != theirs) and self.spacing(ours, shown)

    def nameless_glyph(self, ours, theirs):
        """The file names no character, and we warn of that."""
        ours, theirs = (
            [word._replace(text=NAMELESS.sub("", word.text)) for word in side]
            for side in (ours, theirs)
        )
        return "maps to no character" in self.whole.remarks and self.spacing(ours, theirs)

    def formula(self, ours, theirs):
        """The two disagree on where stacked signs stand, though not on which there are."""
        if not ours and not theirs:
            return True
        has_words = any(re.search("[a-z]{3}", word.text) for word in (*ours, *theirs))
        return not has_words and (self.symbol(ours, theirs) or self.nameless_glyph(ours, theirs))


def keeps_plain_words(ours, theirs):
    own = [spelt(word.text) for word in ours]
    for one, later in pairwise(theirs):
        joint = re.fullmatch(r".*[a-z] [A-Za-z].*", f"{one.text} {later.text}")
        is_same_type = np.allclose(one.box[1::2], later.box[1::2], atol=0.15 * height(one))
        is_wordy = PLAIN_WORD.search(one.text) or PLAIN_WORD.search(later.text)
        if joint and is_same_type and is_wordy and one.text + later.text in " ".join(own):
            return False
    parts = (part for word in theirs for part in re.findall(r"[a-z]{3,}", spelt(word.text)))
    return all(any(part in word for word in own) for part in parts)


@pytest.mark.parametrize("path", sorted(CASES.glob("*.pdf")), ids=lambda path: path.name)
def test_made_files(pdftotext, path):
    compared = Comparison(path.read_bytes())
    assert compared.faults == []
    assert compared.explained["equal"] > 0.6 * compared.explained.total()


@pytest.mark.parametrize("name", REAL)
def test_real_files(pdftotext, tesseract, data, name):
    password = "openpassword" if "password" in name else ""
    compared = Comparison((data / "documents" / name).read_bytes(), password)
    assert compared.faults == []
    assert compared.explained["formula"] <= 0.01 * compared.explained.total()


def test_no_real_file_is_left_out(data):
    assert sorted(path.name for path in data.rglob("*.pdf")) == REAL


def changed(old, new):
    def spoil(ours, removed):
        place = [word.text for word in ours[1]].index(old)
        ours[1][place] = ours[1][place]._replace(text=new)
        return ours, removed

    return spoil


def joined(ours, removed):
    one, later = ours[1][1:3]
    ours[1][1:3] = [one._replace(text=one.text + later.text, box=(*one.box[:2], *later.box[2:]))]
    return ours, removed


def swapped(ours, removed):
    ours[1][1:3] = ours[1][2:0:-1]
    return ours, removed


def misplaced(ours, removed):
    ours[1][1] = ours[1][1]._replace(box=ours[1][5].box)
    return ours, removed


def taken_for(kind):
    def spoil(ours, removed):
        line = [word for word in ours[2] if word.box[1] == ours[2][0].box[1]]
        ours[2] = ours[2][len(line) :]
        return ours, [*removed, Removed(2, kind, " ".join(word.text for word in line))]

    return spoil


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("space-beside-f", joined),
        ("space-beside-f", swapped),
        ("space-beside-f", misplaced),
        ("space-beside-f", changed("five", "fire")),
        ("space-beside-f", changed("filed", "field")),
        ("symbol-font", changed("≤", "≥")),
        ("symbol-font", changed("10", "1")),
        ("drawn-twice-later", lambda ours, removed: ({1: ours[1][:3] + ours[1]}, removed)),
        ("watermark-level", lambda ours, _removed: (ours, [])),
        *(
            ("pleading-line-numbers", taken_for(kind))
            for kind in ("header", "line numbers", "watermark", "invisible")
        ),
    ],
)
def test_no_rule_explains_a_fault(pdftotext, name, spoil):
    assert Comparison((CASES / f"pdf-{name}.pdf").read_bytes(), spoil=spoil).faults
