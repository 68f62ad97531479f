"""How long do imports take, and do time and memory grow linearly up to the limits?

    python -m benchmarks.files [--only KIND]

Each row is one `sidu import` into a new workspace, from the start of its process to its end. Memory
is the peak of that process and its parser's together.
"""

import argparse
import csv
import io
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

import psutil
import pypdfium2

from benchmarks.texts import DATA, long_text
from sidu_core.text.segments import sentences
from tests.made_files import at, column, docx, paragraph, pdf, xlsx, zipped

DOCUMENTS = DATA / "documents"
LINES_IN_A_COLUMN = 50


@cache
def pool() -> list[str]:
    text = long_text(20_000)
    return [text[start:end] for start, end in sentences(text) if end - start > 30]


def prose(characters: int, seed: int = 0) -> list[str]:
    """Paragraphs of four sentences."""
    chooser, paragraphs = random.Random(seed), []
    while characters > 0:
        paragraphs.append(" ".join(chooser.sample(pool(), 4)))
        characters -= len(paragraphs[-1]) + 2
    return paragraphs


def two_columns(pages: int) -> bytes:
    lines = [line for own in prose(5000 * pages) for line in (*wrap(own, 52), "")]
    columns = [lines[n * LINES_IN_A_COLUMN : (n + 1) * LINES_IN_A_COLUMN] for n in range(2 * pages)]
    return pdf(
        *(
            [
                *(at(54, 40, "A standard"), at(300, 760, str(n + 1))),
                *column(54, 100, columns[2 * n], size=9),
                *column(320, 100, columns[2 * n + 1], size=9),
            ]
            for n in range(pages)
        )
    )


def real_pages(name: str, pages: range, count: int) -> bytes:
    source, made = pypdfium2.PdfDocument(DOCUMENTS / name), pypdfium2.PdfDocument.new()
    made.import_pages(source, [pages[n % len(pages)] for n in range(count)])
    made.save(out := io.BytesIO())
    return out.getvalue()


def reviews(count: int) -> Iterator[dict]:
    """Of about 3,700 characters and eight rationales, like ERASER's."""
    for number in range(count):
        text, label = "\n\n".join(prose(3500, number)), ("NEG", "POS")[number % 2]
        starts = [text.index(" ", place) + 1 for place in range(0, 3200, 400)]
        spans = [{"start": x, "end": text.index(" ", x + 30), "label": label} for x in starts]
        yield {"name": str(number), "text": text, "labels": [label], "spans": spans}


def review_rows(count: int) -> list[list[str]]:
    return [["name", "text", "label", "quotes"]] + [
        [
            x["name"],
            x["text"],
            x["labels"][0],
            json.dumps([x["text"][s["start"] : s["end"]] for s in x["spans"]]),
        ]
        for x in reviews(count)
    ]


def as_csv(count: int) -> bytes:
    csv.writer(out := io.StringIO()).writerows(review_rows(count))
    return out.getvalue().encode()


def as_docx(size: int) -> bytes:
    return docx("".join(paragraph(escape(own)) for own in prose(size)))


def as_jsonl(count: int) -> bytes:
    return "\n".join(map(json.dumps, reviews(count))).encode()


def as_zip(count: int) -> bytes:
    return zipped({f"{n}.txt": f"{n}. {pool()[n % len(pool())]}" for n in range(count)})


BOOK = partial(real_pages, "GeoTopo-komprimiert.pdf", range(100))
GAZETTE = partial(real_pages, "federal-register-2020-17221.pdf", range(5))
LENGTHS, REVIEWS = (500_000, 1_990_000), (5000, 20_000)
KINDS: dict[str, tuple[str, str, tuple[int, ...], Callable[[int], bytes]]] = {
    "book": ("pages of a mathematics book", "pdf", (100,), BOOK),
    "gazette": ("pages of the Federal Register", "pdf", (100,), GAZETTE),
    "pdf": ("pages in two columns", "pdf", (100, 400), two_columns),
    "docx": ("characters", "docx", LENGTHS, as_docx),
    "html": ("characters", "html", LENGTHS, lambda size: "<p>".join(prose(size)).encode()),
    "markdown": ("characters", "md", LENGTHS, lambda size: "\n\n".join(prose(size)).encode()),
    "jsonl": ("reviews", "jsonl", REVIEWS, as_jsonl),
    "csv": ("reviews", "csv", REVIEWS, as_csv),
    "xlsx": ("reviews", "xlsx", REVIEWS, lambda count: xlsx(Reviews=review_rows(count))),
    "zip": ("text files", "zip", (50_000, 200_000), as_zip),
}


def measure(file: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "sidu_workbench", "import", file, "--project", "P"]
    started, peak = time.perf_counter(), 0
    with TemporaryDirectory() as workspace:
        own = psutil.Popen(
            [*command, "--workspace", workspace], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        while own.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(x.memory_info().rss for x in (own, *own.children())))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
    assert own.returncode == 0, own.stderr.read()
    return seconds, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=KINDS, help="repeatable")
    print("| File | Holds | Size | Time | Peak memory |\n|---|---|--:|--:|--:|")
    for kind in parser.parse_args().only or KINDS:
        what, suffix, sizes, make = KINDS[kind]
        for size in sizes:
            with TemporaryDirectory() as folder:
                megabytes = (file := Path(folder, f"in.{suffix}")).write_bytes(make(size)) / 1e6
                seconds, peak = measure(file)
            figures = f"{megabytes:.1f} MB | {seconds:.1f} s | {peak:,.0f} MB"
            print(f"| .{suffix} | {size:,} {what} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
