import getpass
import json
import sys

import pytest

from tests.made_files import at, docx, paragraph, pdf, unzipped, xlsx

PAGES = pdf([at(72, 150, "The film is good.")], [], [at(72, 150, "The plot is bad.")])


def test_text_prints_a_pdf_and_warns_on_standard_error(sidu, tmp_path):
    (tmp_path / "b.pdf").write_bytes(PAGES)
    text = "The film is good.\n\nThe plot is bad."
    assert sidu("text", "b.pdf") == (0, text, "b.pdf: Pages without text (page 2)\n")


def test_cite_finds_each_quote_across_line_breaks_and_gives_its_page(sidu, tmp_path):
    first = [at(72, 150, "1. Fees"), at(72, 180, "The buyer pays the fees.")]
    second = [at(72, 150, "2. Term"), at(72, 180, "It ends when the buyer pays.")]
    (tmp_path / "b.pdf").write_bytes(pdf(first, second))
    status, out, _ = sidu("cite", "b.pdf", "ends\n when", "buyer pays", "seller (a", " ")
    text = sidu("text", "b.pdf")[1]
    ends, buyer = text.index("ends"), text.index("buyer")
    assert [tuple(json.loads(line).values()) for line in out.splitlines()] == [
        ("ends\n when", ends, ends + 9, "Section 2 (Term)", 2),
        ("buyer pays", buyer, buyer + 10, "Section 1 (Fees)", 1),
        ("seller (a", None, None, "", None),
        (" ", None, None, "", None),
    ]
    keys = ["quote", "start", "end", "citation", "page"]
    assert (status, list(json.loads(out.splitlines()[0]))) == (0, keys)


def test_explain_cites_pages(sidu, tmp_path, tiny):
    (tmp_path / "b.pdf").write_bytes(PAGES)
    out = sidu("explain", "b.pdf", "--model", tiny(), "--method", "ig", "--preset", "quick")[1]
    assert all(hit in out for hit in ("film  (page 1)", "plot  (page 3)"))


def test_a_password_comes_from_a_flag_or_from_the_terminal(sidu, data, monkeypatch):
    file = data / "documents" / "libreoffice-writer-password.pdf"
    status, _, error = sidu("text", file)
    assert (status, error.count("\n"), "--password" in error) == (2, 1, True)
    assert sidu("text", file, "--password", "openpassword")[1].startswith("Lorem")
    typed = iter(["wrong", "openpassword"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(getpass, "getpass", lambda _question: next(typed))
    assert "1 document" in sidu("import", file, "--project", "P")[1]


def test_a_dry_run_a_refusal_and_skipping(sidu, tmp_path):
    (tmp_path / "b.docx").write_bytes(docx(paragraph("From Word.")))
    command = ("import", "b.docx", "empty.txt", "missing.pdf", "a.txt", "--project", "P")
    assert sidu(*command)[::2] == (2, "sidu: missing.pdf: No such file or directory\n")
    assert "Read 2 documents" in sidu(*command, "--skip-bad", "--dry-run")[1]
    assert "there is no project P" in sidu("export", "--project", "P")[2]
    status, out, error = sidu(*command, "--skip-bad")
    assert (status, out) == (0, "Imported 2 documents and 0 spans into P. Skipped 2 bad records.\n")
    assert "Skipped empty.txt: the file is empty" in error


def test_a_sheet_in_and_another_tools_format_out(sidu, tmp_path):
    sheets = {"Old": [["text"], ["No"]], "Neu": [["Wortlaut", "Stelle"], ["Zu lang", "lang"]]}
    (tmp_path / "b.xlsx").write_bytes(xlsx(**sheets))
    columns = ("--column", "text=Wortlaut", "--column", "quotes=Stelle", "--annotator", "Ana")
    assert sidu("import", "b.xlsx", "--project", "P", "--sheet", "neu", *columns)[0] == 0
    status, out, error = sidu("export", "--project", "P", "--format", "doccano", "--out", "c.zip")
    assert (status, out, "Not held: when spans were saved: 1" in error) == (0, "", True)
    line = json.loads(unzipped((tmp_path / "c.zip").read_bytes())["Ana.jsonl"])
    assert line["label"] == [[3, 7, "Evidence"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("import", "a.txt", "--column", "body"), "ROLE=NAME"),
        (("import", "a.txt", "--format", "pdf2"), "no format pdf2"),
        (("import", "a.txt", "--format", "brat"), "brat needs"),
        (("export", "--format", "webanno"), "no export format"),
        (("export", "--out", "nowhere/b.jsonl"), "nowhere/b.jsonl: No such file"),
    ],
)
def test_bad_arguments_get_one_line(sidu, arguments, cause):
    sidu("import", "a.txt", "--project", "P")
    status, _, error = sidu(*arguments, "--project", "P")
    assert (status, error.count("\n"), cause in error) == (2, 1, True)


def test_a_dry_run_names_the_labels_that_would_be_new(sidu, tmp_path):
    (tmp_path / "news.csv").write_text("text,category\nA goal.,Sport\nA vote.,Politics\n")
    arguments = ("import", "news.csv", "--project", "P")
    assert "New exclusive labels: Politics, Sport" in sidu(*arguments, "--dry-run")[2]
    assert "New exclusive labels: Politics, Sport" in sidu(*arguments)[2]
    assert "New exclusive" not in sidu(*arguments, "--dry-run")[2]
