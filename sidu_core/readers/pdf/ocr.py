"""Read a scanned page with Tesseract."""

import io
import os
import shutil
import subprocess
from collections import defaultdict
from functools import cache
from statistics import median
from typing import Any

from sidu_core.errors import SiduError
from sidu_core.readers.blocks import as_read
from sidu_core.readers.pdf.geometry import around, turned_box, word_box
from sidu_core.readers.pdf.lines import Page, Word, pieces_of

_DOTS_PER_POINT = 300 / 72
_MOST_DOTS = 5000
_LEAST_CONFIDENCE = 30  # a photograph yields words too, of which Tesseract is unsure


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def languages() -> str:
    installed = _installed_languages()
    usual = [code for code in ("eng", "deu") if code in installed] or installed[:1]
    wanted = os.environ.get("SIDU_OCR_LANGUAGES") or "+".join(usual)
    if missing := [code for code in wanted.split("+") if code not in installed]:
        raise SiduError(f"it needs OCR, and Tesseract lacks the language {missing[0] or 'data'}")
    return wanted


def recognise(page: Any, number: int) -> Page:
    scale = min(_DOTS_PER_POINT, _MOST_DOTS / max(page.get_size()))
    picture = io.BytesIO()
    page.render(scale, grayscale=True).to_pil().save(picture, "PPM")
    settings = ("--dpi", str(round(72 * scale)), "-c", "tessedit_create_tsv=1")
    table = _tesseract("stdin", "stdout", "-l", languages(), *settings, given=picture.getvalue())
    paragraphs: dict[tuple[str, str], dict[str, list[Word]]] = defaultdict(
        lambda: defaultdict(list)
    )
    confidences = defaultdict(list)
    turn = page.get_rotation() // 90  # the picture shows the page as a viewer does
    page_left, page_top, _, page_bottom = turned_box(page.get_bbox(), turn)
    for *place, left, top, width, height, confidence, text in (
        cells for row in table.split("\n")[1:] if len(cells := row.split("\t")) == 12
    ):
        if as_read(text.strip()):
            x, y, across, down = (int(dots) / scale for dots in (left, top, width, height))
            x, base = page_left + x, page_top + y + down
            ink = turned_box((x, base - down, x + across, base), turn)
            word = Word(as_read(text.strip()), x, x + across, base, down, False, ink, turn)
            paragraphs[place[2], place[3]][place[4]].append(word)
            confidences[place[2], place[3]].append(float(confidence))
    sure = [x for key, x in paragraphs.items() if median(confidences[key]) >= _LEAST_CONFIDENCE]
    lines = pieces_of(_evened([[*x.values()] for x in sure]))
    return Page(number, page_top, page_bottom - page_top, lines)


def _evened(paragraphs: list[list[list[Word]]]) -> list[Word]:
    """Tesseract's boxes hug the ink, so sizes and baselines are taken from whole lines."""
    sizes = [median(max(word.size for word in line) for line in lines) for lines in paragraphs]
    usual = median([size for size, x in zip(sizes, paragraphs, strict=True) for _ in x] or [1])
    evened = []
    for size, lines in zip(sizes, paragraphs, strict=True):
        size = round(1.1 * (usual if 0.7 < size / usual < 1.3 else size), 1) or 1.0
        for line in lines:
            base = sorted(word.base for word in line)[(len(line) - 1) // 3]
            # Narrowed, since boxes may touch where there is a space.
            evened += [
                x._replace(
                    base=base,
                    size=size,
                    right=min(x.right, after - 0.2 * size),
                    box=around(x.box, word_box(x.left, x.right, base, size, x.turn)),
                )
                for x, after in zip(line, [*(x.left for x in line[1:]), 1e9], strict=True)
            ]
    return evened


@cache
def _installed_languages() -> list[str]:
    return [code for code in _tesseract("--list-langs").splitlines()[1:] if code != "osd"]


def _tesseract(*arguments: str, given: bytes = b"") -> str:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads mostly wait for each other
    done = subprocess.run(
        ["tesseract", *arguments], input=given, capture_output=True, env=environment
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SiduError(f"Tesseract failed on it ({cause})")
    return done.stdout.decode(errors="replace")
