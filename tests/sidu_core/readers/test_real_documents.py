"""What the real files must read as, checked by eye against their rendered pages."""

import io

import pypdf
import pytest

from sidu_core.errors import PasswordError
from sidu_core.originals.pictures import page_picture
from sidu_core.outline.outline import Outline
from sidu_core.readers.any_document import read_document
from sidu_core.readers.file_kinds import kind_of


@pytest.fixture
def read(data):
    def document(name, *passwords):
        content = next(data.rglob(name)).read_bytes()
        return read_document(content, kind_of(name, content), passwords)

    return document


def titles(document):
    return [entry.title for entry in Outline(document.text, document.structure).entries()]


def page_of(document, quote):
    start = document.text.index(quote)
    return document.structure.cite(start, start + len(quote))


def test_three_columns_with_footnotes_and_running_heads(read):
    document = read("federal-register-2020-17221.pdf")
    assert page_of(document, "takeoff from Soekarno-Hatta International Airport") == "pages 1–2"
    assert page_of(document, "airspeed disagree alert, and altitude disagree alert,⁵") == "page 2"
    assert page_of(document, "¹ Preliminary KNKT") == "page 2"
    assert [
        x for x in ("VerDate", "/ Proposed Rules", "47699", "jbell") if x in document.text
    ] == []
    assert {"Background", "Costs of Compliance"} <= set(titles(document))


def test_a_long_german_book_with_bookmarks(read):
    document = read("GeoTopo-komprimiert.pdf")
    assert page_of(document, "da { 0 } nicht als Vereinigung von Elementen aus S") == "page 8"
    assert "1.1. TOPOLOGISCHE RÄUME" not in document.text
    assert titles(document).count("1.2 Metrische Räume") == 1


def test_a_transcript_loses_its_line_numbers(read):
    text = read("scotus-transcript-p1.pdf").text
    assert "for oral argument before the Supreme Court of the United States at 1:01" in text
    assert "23" not in text


def test_a_table_with_footnotes(read):
    text = read("google-doc-document.pdf").text
    assert "Capital\tJakarta\tBerlin\tVienna\tParis\tVatican City" in text
    assert "83,190,556²" in text


def test_a_protected_file_needs_its_password_once(read):
    name = "libreoffice-writer-password.pdf"
    for passwords, cause in (((), "needs its password"), (("wrong",), "does not open")):
        with pytest.raises(PasswordError, match=cause):
            read(name, *passwords)
    document = read(name, "wrong", "openpassword")
    assert document.text.startswith("Lorem ipsum dolor sit amet, consetetur")
    picture = page_picture(document.unlocked, 1)
    assert (picture.jpeg[6:10], len(picture.sizes)) == (b"JFIF", 1)


def test_a_scan(read, tesseract):
    assert "document conversion to JSON and Markdown in an easy" in read("ocr_test.pdf").text


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("footnotes.docx", "Ouch[1].[2]\n\n[1] A tachyon"),
        ("track_changes_insertion.docx", "with two exciting insertions."),
        ("strict.docx", "• Bullet2\n\n1. Number1\n\n2. Number2\n\nCellaa\tCellab"),
        ("german_styled_lists.docx", "• Second level of the list."),
        ("word_tables.docx", "Cell 1.0\tCell 1.1\tCell 1.2"),
    ],
)
def test_word_documents(read, name, part):
    assert part in read(name).text


@pytest.mark.parametrize("name", ["betrsichv_2015.md", "gsgv_9.md", "mpbetreibv.md"])
def test_an_ordinance_keeps_every_word_and_has_its_sections(read, data, name):
    document, source = read(name), (data / "german-ordinances" / name).read_text("utf-8")
    body = source.split("\n---\n", 1)[1]
    assert [*filter(str.isalpha, document.text)] == [*filter(str.isalpha, body)]
    sections = [
        x.lstrip("# ")
        for x in source.splitlines()
        if x.lstrip("#").startswith(" § ") and x[0] == "#"
    ]
    assert [x.split()[1] for x in titles(document) if x[0] == "§"] == [
        x.split()[1] for x in sections
    ]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_is_shown_on_its_side_reads_the_same(data, degrees):
    source = data / "documents" / "federal-register-2020-17221.pdf"
    texts = []
    for rotation in (0, degrees):
        writer = pypdf.PdfWriter()
        writer.add_page(pypdf.PdfReader(source).pages[1]).rotate(rotation)
        writer.write(out := io.BytesIO())
        texts.append(read_document(out.getvalue(), "pdf").text)
    assert texts[1] == texts[0]
