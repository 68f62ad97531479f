"""Turn pages of placed words into blocks of text."""

from collections import deque
from collections.abc import Iterator, Sequence

from sidu_core.readers.blocks import Block, Tick
from sidu_core.readers.pdf.columns import columns_of
from sidu_core.readers.pdf.headings import Bookmark, Typeset, mark_headings
from sidu_core.readers.pdf.hyphens import LineJoiner
from sidu_core.readers.pdf.lines import Page
from sidu_core.readers.pdf.order import in_reading_order
from sidu_core.readers.pdf.paragraphs import Column, Paragrapher, Placed, footnotes_start
from sidu_core.readers.pdf.placing import WrittenLine, boxes_of
from sidu_core.text.structure import PageStart
from sidu_core.text.word_boxes import WordBoxes


def blocks_of(
    pages: Sequence[Page], bookmarks: Sequence[Bookmark], body_size: float, tick: Tick
) -> tuple[list[Block], WordBoxes]:
    body: list[Column] = []
    notes: list[Column] = []
    for index, page in enumerate(pages):
        tick(index / len(pages))
        own_body, own_notes = _columns(page, body_size)
        body += own_body
        notes += own_notes
    paragrapher = Paragrapher(body + notes)
    paragraphs = list(_with_notes(paragrapher.paragraphs(body), paragrapher.paragraphs(notes)))
    joiner = LineJoiner([placed.line.text for paragraph in paragraphs for placed in paragraph])
    written = [_written(own, joiner) for own in paragraphs]
    scanned = {page.number for page in pages if page.is_scanned}
    blocks = [Typeset(_block(x), [one.line for one in x], x[0].page in scanned) for x in written]
    mark_headings(blocks, bookmarks, body_size)
    return [one.block for one in blocks], boxes_of(written)


def _columns(page: Page, body_size: float) -> tuple[list[Column], list[Column]]:
    """The main text, and the footnotes with whatever is turned sideways."""
    body, notes = [], []
    size = min(body_size, page.usual_size)
    large = [line for line in page.lines if line.size >= 0.93 * body_size]
    for pieces in columns_of(page.lines, page.rules, size) if page.lines else ():
        lines = in_reading_order(pieces)
        last = lines[-1]
        is_at_the_foot = bool(large) and not any(
            x.base > last.base + 1 and x.left < last.right and last.left < x.right for x in large
        )
        start = footnotes_start(lines, body_size) if is_at_the_foot else len(lines)
        body.append(lines[:start])
        notes.append(lines[start:])
    notes += [[line] for line in page.asides]
    return (
        [Column(page.number, lines) for lines in body if lines],
        [Column(page.number, lines) for lines in notes if lines],
    )


def _with_notes(
    body: Iterator[list[Placed]], notes: Iterator[list[Placed]]
) -> Iterator[list[Placed]]:
    """Footnotes follow the last paragraph that starts on their page, and so cut no sentence."""
    waiting = deque(notes)
    for paragraph in body:
        while waiting and waiting[0][0].column.page < paragraph[0].column.page:
            yield waiting.popleft()
        yield paragraph
    yield from waiting


def _written(paragraph: list[Placed], joiner: LineJoiner) -> list[WrittenLine]:
    texts = [placed.line.text for placed in paragraph]
    glued = [*map(joiner.glue, texts, texts[1:]), (texts[-1], "")]
    return [
        WrittenLine(placed.line, placed.column.page, kept, after)
        for placed, (kept, after) in zip(paragraph, glued, strict=True)
    ]


def _block(paragraph: list[WrittenLine]) -> Block:
    pages, length = list[PageStart](), 0
    for line in paragraph:
        if not pages or pages[-1].page != line.page:
            pages.append(PageStart(length, line.page))
        length += len(line.kept) + len(line.after)
    return Block("".join(line.kept + line.after for line in paragraph), pages=pages)
