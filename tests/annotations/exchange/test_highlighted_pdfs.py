"""Exported highlights are read back by pypdf and Poppler, neither of which wrote them."""

import io
import re
import subprocess
import zipfile
from textwrap import wrap

import pypdf
import pytest
from PIL import Image

from annotations.projects.documents import get_text
from annotations.projects.kept_pdfs import kept_pdf
from sidu_core import SiduError
from tests.highlighted import PrintedWords, highlights_in
from tests.made_files import at, column, pdf, with_scanned_pages
from tests.stored import add_document, export_bytes, import_bytes, import_lines, store_as_released

LEFT = (
    "The supplier shall keep the test rig in working order and have it checked before each use. "
    "A record of every check is kept for ten years, and is shown to the buyer on request. "
    "Whoever finds a fault shall stop the rig at once, shall lock it against any further use, "
    "and shall at once and in writing report the fault to"
)
RIGHT = (
    "the head of the laboratory, who decides whether the work can go on. The buyer may send "
    "an expert of its own to any check, and bears the cost of that visit. Nothing in this "
    "clause limits the duties that the law lays on either party."
)
QUOTES = [
    "in working order and have it checked",
    "ten years,",
    "the fault to the head of the",
    "The",
]


def columns(before=""):
    return [
        *column(60, 200, wrap(LEFT, 40), step=15, size=11, before=before),
        *column(330, 200, wrap(RIGHT, 40), step=15, size=11, before=before),
    ]


def mark(store, document, *quotes, **fields):
    text = get_text(store, kept_pdf(store, document).text_hash)
    spans = [
        {"start": text.index(x), "end": text.index(x) + len(x), "label": "Duty", "annotator": "Ana"}
        | {"note": x}
        | fields
        for x in quotes
    ]
    import_lines(store, {"name": "a.pdf", "text": text, "spans": spans})


def export(store):
    """The files, and what the export reports."""
    content, remarks = export_bytes(store, "pdf")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, remarks


def highlighted(store, data, *quotes, **fields):
    mark(store, import_bytes(store, "a.pdf", data).counts.first_document, *quotes, **fields)
    return export(store)[0]["a.pdf"]


def words_under(exported, printed=None):
    words = PrintedWords(printed or exported)
    return [words.under(highlight) for highlight in highlights_in(exported)]


@pytest.mark.parametrize(
    ("page_entries", "before"),
    [
        ("", ""),
        ("/Rotate 90", "0 1 -1 0 700 0 cm"),
        ("/Rotate 180", "-1 0 0 -1 612 792 cm"),
        ("/Rotate 270", "0 -1 1 0 -150 700 cm"),
        ("/Rotate 90", ""),
        ("/CropBox [40 300 590 700]", ""),
    ],
)
def test_the_words_under_a_highlight_are_its_spans(store, pdftotext, page_entries, before):
    exported = highlighted(store, pdf(columns(before), page_entries=page_entries), *QUOTES)
    assert sorted(words_under(exported)) == sorted(QUOTES)


def test_so_they_are_on_a_scan(store, pdftotext, tesseract):
    printed = pdf(columns())
    exported = highlighted(store, with_scanned_pages(printed, 1), *QUOTES)
    assert sorted(words_under(exported, printed)) == sorted(QUOTES)


def test_a_span_over_two_pages_has_a_highlight_on_each(store, pdftotext):
    pages = [column(72, 300, wrap(text, 80)) for text in (LEFT, RIGHT)]
    exported = highlighted(store, pdf(*pages), "the fault to the head")
    assert [highlight.page for highlight in highlights_in(exported)] == [1, 2]
    assert words_under(exported) == ["the fault to", "the head"]


def test_a_highlight_names_label_author_and_note(store):
    note = "Prüfen (§ 3) \\ 😀"
    exported = highlighted(store, pdf(columns()), "ten years", annotator="Zoë", note=note)
    [(_, _, entries)] = highlights_in(exported)
    assert entries["/Subj"] == "Duty"
    assert entries["/T"] == "Zoë"
    assert entries["/Contents"] == f"Duty\n{note}"


def test_it_is_drawn_in_colour_and_leaves_the_print_black(store, pdftotext):
    exported = highlighted(store, pdf([at(100, 200, "HHHH", 40)]), "HHHH")
    command = ["pdftoppm", "-r", "72", "-x", "101", "-y", "175", "-W", "110", "-H", "20"]
    drawn = subprocess.run(command, input=exported, capture_output=True, check=True).stdout
    colours = sorted(Image.open(io.BytesIO(drawn)).getcolors(), reverse=True)
    assert {colour for _, colour in colours[:2]} == {(0, 0, 0), (153, 199, 224)}


def test_a_pdfs_own_annotations_stay(store):
    own = "/Annots [<< /Subtype /Text /Rect [9 9 20 20] /Contents (Theirs) >>]"
    exported = highlighted(store, pdf(columns(), page_entries=own), "ten years")
    notes = pypdf.PdfReader(io.BytesIO(exported)).pages[0]["/Annots"]
    assert [note.get_object()["/Contents"] for note in notes] == ["Theirs", "Duty\nten years"]


def test_a_signed_pdf_is_only_appended_to(store, data, pdftotext):
    signed = (data / "documents" / "federal-register-2020-17221.pdf").read_bytes()
    quote = "Deliver to Mail address above"
    exported = highlighted(store, signed, quote)
    assert exported.startswith(signed)
    assert words_under(exported) == [quote]
    assert "signature" not in export(store)[1]


def test_a_signature_that_cannot_be_kept_is_reported(store):
    signed = pdf(columns(), page_entries="/V << /Type /Sig /ByteRange [0 1 2 3] >>")
    # Its cross-references become a stream, which is the last object.
    body = signed[: signed.index(b"xref")]
    places = [found.start() for found in re.finditer(rb"\d+ 0 obj", body)] + [len(body)]
    rows = b"\0\0\0" + b"".join(b"\1" + place.to_bytes(2) for place in places)
    entries = f"/Type /XRef /W [1 2 0] /Size {len(places) + 1} /Root 1 0 R /Length {len(rows)}"
    opening = f"{len(places)} 0 obj\n<< {entries} >>\nstream\n".encode()
    closing = f"\nendstream\nendobj\nstartxref\n{len(body)}\n%%EOF\n".encode()
    assert len(highlights_in(highlighted(store, body + opening + rows + closing, "ten years"))) == 1
    assert "signature does not hold with the highlights: 1 (a.pdf)" in export(store)[1]


def test_documents_without_a_pdf_are_reported(store):
    add_document(store, "Only text.")
    with pytest.raises(SiduError, match="none of these documents has a PDF"):
        export(store)
    import_bytes(store, "a.pdf", original := pdf(columns()))
    files, remarks = export(store)
    assert files == {"a.pdf": original}
    assert "Documents without a PDF, which are left out: 1 (doc)" in remarks


def test_a_span_that_cannot_be_placed_is_reported(store, pdftotext):
    text = f"{LEFT} UNPRINTED {RIGHT}"
    document = store_as_released(store, "a.pdf", pdf(columns()), text)
    mark(store, document, "ten years,", "to UNPRINTED the head", "UNPRINTED")
    files, remarks = export(store)
    assert words_under(files["a.pdf"]) == ["ten years,", "to the head"]
    assert "could not be placed" in highlights_in(files["a.pdf"])[1].entries["/Contents"]
    assert "only in part: 1 (“to UNPRINTED the head” in a.pdf)" in remarks
    assert "no highlight: 1 (“UNPRINTED” in a.pdf)" in remarks


def test_a_kept_pdf_that_cannot_be_read_again_is_reported(store):
    original = pdf(columns())[:-9]
    mark(store, store_as_released(store, "a.pdf", original, LEFT), "ten years")
    files, remarks = export(store)
    assert files == {"a.pdf": original}
    assert "left without highlights, because this PDF is cut off" in remarks
