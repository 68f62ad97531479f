import pytest

from sidu_core.readers.any_document import read_document
from sidu_core.text.structure import Structure
from tests.made_files import at, docx, paragraph, pdf, unzipped, zipped

OPENING = "Supply Agreement for Prüfstände, made by Acme. Untitled draft x.doc"


def as_pdf(title):
    return read_document(pdf([at(72, 150, OPENING)], title=title), "pdf")


def as_html(title):
    return read_document(f"<title>{title}</title><p>{OPENING}".encode(), "html")


def as_docx(title):
    files = unzipped(docx(paragraph(OPENING)))
    relation = '<Relationship Type="metadata/core-properties" Target="docProps/core.xml"/>'
    files["_rels/.rels"] = files["_rels/.rels"].replace("</Rel", f"{relation}</Rel")
    files["docProps/core.xml"] = f"<coreProperties><title>{title}</title></coreProperties>"
    return read_document(zipped(files), "docx")


@pytest.mark.parametrize("read", [as_pdf, as_html, as_docx])
@pytest.mark.parametrize(
    ("declared", "kept"),
    [
        (" Supply  Agreement for Prüfstände", "Supply Agreement for Prüfstände"),
        ("Acme: Supply agreement", "Acme: Supply agreement"),
        ("Supply Agreement | Contract Portal", "Supply Agreement"),
        ("Supply Agreement for Acme", ""),
        ("Lease Agreement", ""),
        ("Microsoft Word - x.doc", ""),
        ("x.doc", ""),
        ("untitled", ""),
        ("", ""),
    ],
)
def test_a_title_in_the_properties_counts_if_the_text_bears_it_out(read, declared, kept):
    assert read(declared).structure.title == kept


def test_words_title_style_counts_only_at_the_start():
    title = paragraph("Lease", '<w:pStyle w:val="Title"/>')
    assert read_document(docx(title + paragraph("Text.")), "docx").structure.title == "Lease"
    assert read_document(docx(paragraph("Text.") * 20 + title), "docx").structure.title == ""


@pytest.mark.parametrize(
    ("entry", "title"),
    [
        ("title: 'The tenant''s guide'", "The tenant's guide"),
        ("Title: Lease: a guide", "Lease: a guide"),
        ("title: >\n  A long\n  guide", "A long guide"),
        ("subtitle: A guide", ""),
        ("title: Untitled", ""),
    ],
)
def test_markdowns_front_matter(entry, title):
    source = f"---\nlayout: page\n{entry}\nslug: x\n---\nText."
    assert read_document(source.encode(), "markdown").structure.title == title


def test_a_title_is_stored_and_older_structures_have_none():
    assert Structure.from_json(Structure(title="Lease").as_json()).title == "Lease"
    assert Structure.from_json({"pages": [[0, 1]], "headings": [], "notes": []}).title == ""
