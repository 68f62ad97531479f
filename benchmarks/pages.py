"""Are words and highlights where they belong on a PDF's pages, and how soon is a page shown?

    python -m benchmarks.pages [--only placing|showing] [--release FOLDER] [--verbose]

placing: each PDF is imported, given random spans of 1 to 40 words, and exported. Poppler says which
words are printed at each stored box and under each exported highlight; letters and digits are
compared. A scan is made from a PDF with text, in which Poppler then looks. With --release, the
checkout of an earlier release imports the PDFs, so that their boxes have to be found afterwards.

showing: the time in Chromium from a click on a span's citation until its page is on the screen with
the highlight. Each round loads Annotate afresh.
"""

import argparse
import io
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pypdf
from playwright.sync_api import sync_playwright

from annotations.projects.documents import get_text
from annotations.projects.kept_pdfs import kept_pdf
from annotations.store import Store
from benchmarks.files import DOCUMENTS, GAZETTE, real_pages
from sidu_core.text.ranges import overlap_bounds
from sidu_core.text.word_boxes import WordBoxes
from tests.browser.chromium import launch
from tests.browser.harness import Server
from tests.highlighted import PrintedWords, highlights_in, letters
from tests.made_files import with_scanned_pages
from tests.stored import export_bytes, import_lines

REGISTER = "federal-register-2020-17221.pdf"
SPANS = 200
ROUNDS = 10
FEW_LETTERS = 3
OUTCOMES = ("Same letters", "In another order", f"Up to {FEW_LETTERS} differ", "More differ")
TIME_TO_HIGHLIGHT = """async (citation) => {
  const [start, frame] = [performance.now(), () => new Promise(requestAnimationFrame)];
  citation.click();
  let mark;
  while (!(mark = document.querySelector(".sidu-marks .selected"))) await frame();
  await mark.closest(".sidu-leaf").querySelector("img").decode();
  await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def turned(data: bytes) -> bytes:
    """In turn, a page is rotated by 90°, 180° or 270°, or else its content is."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    for index, page in enumerate(writer.pages):
        page.rotate(90 * (index % 3 + 1))
        if index // 3 % 2:
            page.transfer_rotation_to_content()
            page.rotate(-90 * (index % 3 + 1))
    writer.write(out := io.BytesIO())
    return out.getvalue()


def cases() -> Iterator[tuple[str, bytes, bytes]]:
    """A title, the PDF to import, and the one in which Poppler looks."""
    for title, data in {
        "Federal Register, three columns": real_pages(REGISTER, range(7), 7),
        "The same, rotated": turned(real_pages(REGISTER, range(6), 6)),
        "FIPS 197": (DOCUMENTS / "NIST.FIPS.197.pdf").read_bytes(),
        "GeoTopo, mathematics": (DOCUMENTS / "GeoTopo-komprimiert.pdf").read_bytes(),
        "Court transcript": (DOCUMENTS / "scotus-transcript-p1.pdf").read_bytes(),
        "Google Docs, with a table": (DOCUMENTS / "google-doc-document.pdf").read_bytes(),
    }.items():
        yield title, data, data
    printed = real_pages(REGISTER, range(3), 3)
    yield "Federal Register, scanned", with_scanned_pages(printed, 1, 2, 3), printed


def imported(folder: Path, data: bytes, release: Path | None) -> Store:
    (path := folder / "a.pdf").write_bytes(data)
    command = ["import", path, "--project", "P", "--workspace", folder / "workspace"]
    code = (release or Path.cwd()).resolve()
    subprocess.run(
        [sys.executable, "-m", "sidu_workbench", *command],
        cwd=code,
        env=os.environ | {"PYTHONPATH": str(code)},
        check=True,
        capture_output=True,
    )
    return Store(folder / "workspace")


def add_spans(store: Store, count: int) -> tuple[str, list[tuple[int, int]]]:
    """Each span's note is its index."""
    text = get_text(store, kept_pdf(store, 1).text_hash)
    words, chooser = [x.span() for x in re.finditer(r"\S+", text)], random.Random(0)
    firsts = chooser.sample(range(len(words)), min(count, len(words)))
    ranges = [(words[x][0], words[x : x + chooser.randint(1, 40)][-1][1]) for x in firsts]
    spans = [
        {"start": start, "end": end, "label": "Evidence", "note": str(index), "annotator": "Ana"}
        for index, (start, end) in enumerate(ranges)
    ]
    import_lines(store, {"name": "a.pdf", "text": text, "spans": spans})
    return text, ranges


def count_words(text: str, boxes: WordBoxes, printed: PrintedWords) -> tuple[int, int, int]:
    """All words, those with a box, and those whose letters Poppler finds in their box."""
    words = np.array([x.span() for x in re.finditer(r"\S+", text)])
    boxed = confirmed = 0
    for (start, end), first, stop in zip(words, *overlap_bounds(words, boxes.ranges), strict=True):
        pieces = [text[slice(*boxes.ranges[x])] for x in range(first, stop)]
        if pieces and text[start:end] in "".join(pieces):
            boxed += 1
            there = (printed.touching(boxes.pages[x], boxes.boxes[x]) for x in range(first, stop))
            confirmed += all(
                found and letters(piece) in letters("".join(found))
                for piece, found in zip(pieces, there, strict=True)
            )
    return len(words), boxed, confirmed


def outcome(span: str, under: str) -> str:
    """One of `OUTCOMES`. OCR's mistakes and formulas lead to the second and the third."""
    own, found = letters(span), letters(under)
    surplus, lack = Counter(found) - Counter(own), Counter(own) - Counter(found)
    wrong = max(surplus.total(), lack.total())
    return OUTCOMES[0 if own == found else 1 if not wrong else 2 if wrong <= FEW_LETTERS else 3]


def placing(release: Path | None, is_verbose: bool) -> None:
    heads = ["PDF", "Words", "With a box", "Confirmed", "Spans", *OUTCOMES]
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for title, data, twin in cases():
        with TemporaryDirectory() as folder:
            store = imported(Path(folder), data, release)
            text, ranges = add_spans(store, SPANS)
            package = zipfile.ZipFile(io.BytesIO(export_bytes(store, "pdf")[0]))
            boxes = kept_pdf(store, 1).boxes()
        exported = package.read("a.pdf")
        printed, under = PrintedWords(exported if twin is data else twin), defaultdict(list)
        for highlight in (x for x in highlights_in(exported) if x.entries.get("/T") == "Ana"):
            under[int(highlight.entries["/Contents"].split()[1])].append(printed.under(highlight))
        pairs = [(text[slice(*x)], " ".join(under[index])) for index, x in enumerate(ranges)]
        outcomes = [outcome(own, found) for own, found in pairs]
        words, boxed, confirmed = count_words(text, boxes, printed)
        print(
            f"| {title} | {words:,} | {boxed / words:.2%} | {confirmed / words:.2%} "
            f"| {len(pairs)} | {' | '.join(str(outcomes.count(x)) for x in OUTCOMES)} |"
        )
        for (own, found), how in zip(pairs, outcomes, strict=True):
            if is_verbose and how != OUTCOMES[0]:
                print(f"  {how}\n    span:  {' '.join(own.split())}\n    under: {found}")


def showing() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        store = imported(Path(folder), GAZETTE(100), None)
        add_spans(store, SPANS)
        with Server(store.folder, flags=["--no-worker"]) as server:
            context = launch(playwright).new_context(viewport={"width": 1366, "height": 768})
            context.add_cookies([{"name": "sidu_annotator", "value": "Ana", "url": server.url}])
            page, seconds = context.new_page(), []
            for turn in range(ROUNDS):
                page.goto(f"{server.url}/annotate?doc=1")
                citation = page.locator(".sidu-spans .sidu-citation").nth(turn * SPANS // ROUNDS)
                citation.wait_for(timeout=60_000)
                time.sleep(1)  # to find the span
                seconds.append(citation.evaluate(TIME_TO_HIGHLIGHT))
    print(
        f"A highlighted page of 100: first {seconds[0]:.2f} s, median {median(seconds):.2f} s, "
        f"slowest {max(seconds):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=("placing", "showing"))
    parser.add_argument("--release", type=Path, help="the checkout that imports the PDFs")
    parser.add_argument("--verbose", action="store_true", help="print each span that differs")
    arguments = parser.parse_args()
    if arguments.only != "showing":
        placing(arguments.release, arguments.verbose)
    if arguments.only != "placing":
        showing()


if __name__ == "__main__":
    main()
