"""Read a scanned page with Tesseract."""

import io
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import mean, median
from typing import Any, TypeAlias

from sidu_core.errors import SiduError
from sidu_core.readers.blocks import as_read
from sidu_core.readers.pdf.geometry import around, turned_box, word_box
from sidu_core.readers.pdf.lines import Page, Word, pieces_of

_DOTS_PER_POINT = 300 / 72
_MOST_DOTS = 5000
_LEAST_CONFIDENCE = 30  # a photograph yields words too, of which Tesseract is unsure
_GOOD_CONFIDENCE = 75
_LEAST_SCRIPT_CONFIDENCE = 1.0

_Paragraph: TypeAlias = list[list[Word]]


@dataclass(frozen=True)
class Recognised:
    page: Page
    illegible: list[str]  # paragraphs that were left out
    script: str  # such as "Cyrillic"; it is looked for only where the page read badly


@dataclass(frozen=True)
class _Reading:
    turn: int
    sure: list[_Paragraph]
    unsure: list[_Paragraph]
    confidence: float

    @property
    def is_upright(self) -> bool:
        """Tesseract reads some lines that run up or down, but does not say that they do."""
        words = [x for own in self.sure for line in own for x in line if len(x.text) > 3]
        return 2 * sum(word.size > word.right - word.left for word in words) <= len(words)


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def languages() -> str:
    installed = _installed_languages()
    usual = [code for code in ("eng", "deu") if code in installed] or installed[:1]
    wanted = os.environ.get("SIDU_OCR_LANGUAGES") or "+".join(usual)
    if missing := [code for code in wanted.split("+") if code not in installed]:
        raise SiduError(f"it needs OCR, and Tesseract lacks the language {missing[0] or 'data'}")
    return wanted


def recognise(page: Any, number: int, report_progress: Callable[[], None]) -> Recognised:
    """Reports between its up to three runs, which together could pass for a hang."""
    scale = min(_DOTS_PER_POINT, _MOST_DOTS / max(page.get_size()))
    picture = _picture(page, scale, 0)
    reading, script = _read(page, picture, scale, 0), ""
    has_words = bool(reading.sure or reading.unsure)
    if has_words and (reading.confidence < _GOOD_CONFIDENCE or not reading.is_upright):
        report_progress()
        turn, script = _orientation(picture, scale)
        if turn:
            report_progress()
            again = _read(page, _picture(page, scale, turn), scale, turn)
            if again.confidence > reading.confidence or not reading.is_upright:
                reading = again
        script = script if reading.confidence < _GOOD_CONFIDENCE else ""
    _, top, _, bottom = turned_box(page.get_bbox(), reading.turn)
    return Recognised(
        Page(number, top, bottom - top, pieces_of(_evened(reading.sure)), is_scanned=True),
        [" ".join(word.text for line in own for word in line) for own in reading.unsure],
        script,
    )


def _picture(page: Any, scale: float, turn: int) -> bytes:
    """As a viewer shows the page, and then turned by quarters with the clock."""
    page.render(scale, 90 * turn, grayscale=True).to_pil().save(picture := io.BytesIO(), "PPM")
    return picture.getvalue()


def _read(page: Any, picture: bytes, scale: float, further_turn: int) -> _Reading:
    settings = ("--dpi", str(round(72 * scale)), "-c", "tessedit_create_tsv=1")
    table = _tesseract("stdin", "stdout", "-l", languages(), *settings, given=picture)
    paragraphs: dict[tuple[str, str], dict[str, list[Word]]] = defaultdict(
        lambda: defaultdict(list)
    )
    confidences = defaultdict(list)
    turn = (page.get_rotation() // 90 + further_turn) % 4
    page_left, page_top, _, _ = turned_box(page.get_bbox(), turn)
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
    sure, unsure = list[_Paragraph](), list[_Paragraph]()
    for key, lines in paragraphs.items():
        (sure if median(confidences[key]) >= _LEAST_CONFIDENCE else unsure).append(
            [*lines.values()]
        )
    return _Reading(
        turn, sure, unsure, mean([x for own in confidences.values() for x in own] or [0])
    )


def _orientation(picture: bytes, scale: float) -> tuple[int, str]:
    """The quarter turns that set a page upright, and its script if that is plain."""
    try:
        told = _tesseract(
            "stdin", "stdout", "--psm", "0", "--dpi", str(round(72 * scale)), given=picture
        )
    except SiduError:  # it has too few letters to go by, or lacks its data for this
        return 0, ""
    facts = dict(re.findall(r"^(.+): (\S+)", told, re.M))
    is_plain = float(facts.get("Script confidence", 0)) >= _LEAST_SCRIPT_CONFIDENCE
    return int(facts.get("Rotate", 0)) // 90, facts.get("Script", "") if is_plain else ""


def _evened(paragraphs: list[_Paragraph]) -> list[Word]:
    """Tesseract's boxes hug the ink, so sizes and baselines are taken from whole lines.

    Words are placed as if the sheet had lain straight. Their boxes stay where the ink is.
    """
    sizes = [median(max(word.size for word in line) for line in lines) for lines in paragraphs]
    usual = median([size for size, x in zip(sizes, paragraphs, strict=True) for _ in x] or [1])
    slope, evened = _slope([line for lines in paragraphs for line in lines]), []
    for size, lines in zip(sizes, paragraphs, strict=True):
        size = round(1.1 * (usual if 0.7 < size / usual < 1.3 else size), 1) or 1.0
        for line in lines:
            drops = [slope * (word.left + word.right) / 2 for word in line]
            bases = sorted(word.base - drop for word, drop in zip(line, drops, strict=True))
            base = bases[(len(line) - 1) // 3]
            lefts = [*(word.left for word in line[1:]), 1e9]
            for word, drop, next_left in zip(line, drops, lefts, strict=True):
                # Narrowed, since boxes may touch where there is a space.
                right = min(word.right, next_left - 0.2 * size)
                typed = word_box(word.left, word.right, base + drop, size, word.turn)
                evened.append(
                    word._replace(
                        left=word.left + slope * base,
                        right=right + slope * base,
                        base=base,
                        size=size,
                        box=around(word.box, typed),
                    )
                )
    return evened


def _slope(lines: list[list[Word]]) -> float:
    """How far a line sinks for each point that it runs."""
    slopes = [
        (far.base - near.base) / (far.left - near.left)
        for line in lines
        for near, far in zip(line, line[max(3, len(line) // 2) :], strict=False)
        if far.left > near.left
    ]
    return median(slopes) if len(slopes) >= 10 else 0.0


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
