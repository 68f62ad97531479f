"""Draw a page of a PDF, in the parser's process."""

import ctypes
import io
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from sidu_core.errors import SiduError
from sidu_core.readers.blocks import Tick
from sidu_core.readers.isolation import run_isolated

USUAL_WIDTH = 1300
_MOST_DOTS = 20_000_000
_FINE_GRID = 10_000  # pdfium converts from whole dots only


@dataclass(frozen=True)
class PagePicture:
    jpeg: bytes  # a PNG takes five times as long to make as the page does to draw
    sizes: list[tuple[float, float]]  # of all pages, as a viewer shows them
    # The x and y, in the PDF's user space, of the top left, top right and bottom left corner.
    corners: list[tuple[float, float]]


def page_picture(pdf: bytes, page: int, width: int = USUAL_WIDTH, turns: int = 0) -> PagePicture:
    """`width` is in dots, and `turns` are quarter turns with the clock, beyond the page's own."""
    drawn: PagePicture = run_isolated(f"{__name__}:draw", pdf, page, width, turns)
    return drawn


def prepare_drawing() -> None:
    """Have a process start and load its libraries, which takes longer than drawing a page."""
    run_isolated(f"{__name__}:load_libraries")


def load_libraries(_tick: Tick) -> None:
    for name in ("pypdfium2", "PIL.JpegImagePlugin"):
        import_module(name)


def draw(data: bytes, number: int, width: int, turns: int, _tick: Tick) -> PagePicture:
    import pypdfium2  # only the parser's process loads it

    with closing(pypdfium2.PdfDocument(data)) as pdf:
        if not 1 <= number <= len(pdf):
            raise SiduError(f"there is no page {number}; the PDF has {len(pdf)}")
        pdf.init_forms()
        page, jpeg = pdf[number - 1], io.BytesIO()
        across, down = page.get_size()[:: -1 if turns % 2 else 1]
        scale = min(width / across, (_MOST_DOTS / (across * down)) ** 0.5)
        drawn = page.render(scale, rotation=90 * turns, rev_byteorder=True)
        drawn.to_pil().save(jpeg, "JPEG", quality=90, subsampling="4:4:4")
        corners, x, y = [], ctypes.c_double(), ctypes.c_double()
        for right, below in ((0, 0), (_FINE_GRID, 0), (0, _FINE_GRID)):
            pypdfium2.raw.FPDF_DeviceToPage(
                page, 0, 0, _FINE_GRID, _FINE_GRID, turns, right, below, x, y
            )
            corners.append((x.value, y.value))
        return PagePicture(jpeg.getvalue(), _sizes(pdf, page.get_size()), corners)


def _sizes(pdf: Any, usual: tuple[float, float]) -> list[tuple[float, float]]:
    sizes = [usual] * len(pdf)
    for index in range(len(pdf)):
        with suppress(RuntimeError):  # a damaged page says so when it is drawn
            sizes[index] = pdf.get_page_size(index)
    return sizes
