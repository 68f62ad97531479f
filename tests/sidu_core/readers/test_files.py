import io
import random

import pytest

from sidu_core import SiduError
from sidu_core.readers.any_document import read_document
from sidu_core.readers.file_kinds import kind_of
from sidu_core.text.files import read_bytes
from tests.made_files import at, docx, paragraph, pdf, xlsx, zipped

PDF, DOCX = pdf([at(72, 150, "Text.")]), docx(paragraph("Text."))


def read(name, data):
    return read_document(data, kind_of(name, data))


def headings(document):
    return [(document.text[start:end], level) for start, end, level in document.structure.headings]


def test_a_web_page_reads_as_a_browser_shows_it():
    page = """<!doctype html><title>No</title><style>p {}</style><script>no()</script>
    <h2>Scope &amp;\n <i>aims</i></h2><p>un<b>broken</b> 10<sup>3</sup><br>next &lt;b&gt;<!-- no -->
    <p hidden>no<p style="display: none">no</p>
    <ol type=a start=3><li>one<li><p>two<ul><li>dot</ul></ol>
    <table><tr><th>a<td> b </tr><tr><td><td>d</table><pre>x\n  y</pre>"""
    document = read("a.html", page.encode())
    assert document.text.split("\n\n") == [
        *("Scope & aims", "unbroken 10³\nnext <b>", "c. one", "d. two", "• dot"),
        *("a\tb", "\td", "x\n  y"),
    ]
    assert headings(document) == [("Scope & aims", 2)]
    assert str(document.remarks[0]) == "Hidden text left out (2)"


def test_a_page_with_thousands_of_open_tags_is_read_to_its_end():
    assert read("a.htm", b"<font>x " * 5000 + b"end").text == "x " * 5000 + "end"


def test_a_page_may_declare_another_encoding():
    page = '<meta charset="iso-8859-2"><p>Příliš žluťoučký kůň'
    assert read("a.html", page.encode("iso-8859-2")).text == "Příliš žluťoučký kůň"


def test_markdown_reads_as_it_is_rendered():
    source = (
        "---\ntitle: x\n---\n# A *b*\n\nhard\nwrapped [link](u) <!-- x\n\n"
        "3. three\n7. seven\n\n- dot\n\n1. one\n1. two\n\n"
        "| a | b |\n|---|---|\n| c | d |\n\n[^1]: Note"
    )
    document = read("a.md", source.encode())
    assert document.text.split("\n\n") == [
        *("A b", "hard wrapped link <!-- x", "3. three", "7. seven", "• dot", "1. one", "2. two"),
        *("a\tb", "c\td", "[^1]: Note"),
    ]
    assert headings(document) == [("A b", 1)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    ("name", "shape"),
    [("a.txt", "{}\n\n{}"), ("a.md", "# {}\n\n{}\n"), ("a.html", "<h1>{}</h1>\n<p>{}")],
)
def test_any_encoding_and_line_end_give_the_same_text(name, shape, encoding, line_end):
    parts = "Größe", "Die Prüfung – „gut“ – kostet 5 €."
    data = shape.format(*parts).replace("\n", line_end).encode(encoding)
    assert read(name, data).text == "\n\n".join(parts)


def test_a_file_without_a_suffix_is_told_by_its_content():
    assert {read("download", data).text for data in (PDF, DOCX, b"<html>Text.")} == {"Text."}


BAD = [
    ("a.txt", PDF, "named .txt but is a PDF"),
    ("a.pdf", DOCX, "named .pdf but is a Word document"),
    ("a.pdf", b"<!DOCTYPE html><p>Not found", "is a web page"),
    ("a.docx", b"Plain words.", "is plain text"),
    ("a.docx", xlsx(S=[["a"]]), "is a spreadsheet"),
    ("a.docx", DOCX[:-40], "cut off"),
    ("a.docx", docx("<w:p>"), "damaged"),
    ("a.docx", docx(paragraph("")), "the text is empty"),
    ("a.txt", zipped({"a": "b"}), "ZIP"),
    ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "before 2007"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ("a.rtf", rb"{\rtf1 Text}", "RTF"),
    ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "picture"),
    ("a.txt", random.Random(0).randbytes(2000), "binary"),
    ("a.txt", bytes(range(1, 9)) * 20, "binary"),
    ("a.txt", "Größe\nMaß".encode()[:-1], "line 2 is not valid utf-8"),
    ("a.pdf", b"", "the file is empty"),
    ("a.html", b"<p>" + b"word " * 400_001, "limit of 2,000,000"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[cause for *_, cause in BAD])
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(SiduError, match=cause):
        read(name, data)


def test_an_oversized_file_names_the_limit():
    assert len(read_bytes(io.BytesIO(bytes(100_000_000)))) == 100_000_000
    with pytest.raises(SiduError, match="limit of 100 MB"):
        read_bytes(io.BytesIO(bytes(100_000_001)))


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", "in <del>30</del><ins>60</ins> days", "in 60 days"),
        ("a.md", "in ~~30~~60 days", "in 60 days"),
        ("a.xhtml", '<p>One <script src="a.js"/>two</p>', "One two"),
        ("a.html", "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("a.txt", "Das ist „groß“.", "Das ist „groß“."),
    ],
)
def test_small_files_that_mislead(name, content, text):
    assert read(name, content.encode("cp1252")).text == text
