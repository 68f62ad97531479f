"""The characters and the spaces must be those that the page shows."""

import subprocess
import unicodedata
from pathlib import Path

import pytest

from sidu_core.readers.any_document import read_document
from sidu_core.readers.pdf.reader import read_pdf
from sidu_core.readers.symbols import glyph_shown, with_symbols
from tests.made_files import at, docx, paragraph, pdf, run

CASES = Path(__file__).parents[2] / "cases"
SYMBOL_CODES = [*range(0x21, 0x7F), *range(0xA1, 0xBD), *range(0xC0, 0xD2), *range(0xD5, 0xE1)]


def text_of(*commands):
    return read_pdf(pdf(commands), [], lambda _share: None).text


def case(name):
    return read_document((CASES / name).read_bytes(), name.partition("-")[0]).text


def shown(operands, font="Italic"):
    return f"BT /{font} 12 Tf 72 600 Td [{operands}] TJ ET"


def test_spaces_beside_an_f_stay():
    assert case("pdf-space-beside-f.pdf").split("\n\n") == [
        "Counsel for the tenant filed a brief of five pages if facts are in dispute. "
        "The staff found proof of fraud in half of the files.",
        "The order was made in favour of Appellants, for the amount of the deposit.",
    ]


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 700 50 cm", "-1 0 0 -1 612 792 cm"])
@pytest.mark.parametrize("space", ["( )", "-250"], ids=["a character", "a gap"])
def test_however_the_space_is_made(turn, space):
    operands = f" {space} ".join(["(proof)", "(of)", "(just)", "(five)"])
    assert text_of(turn, shown(operands)) == "proof of just five"


def test_a_space_without_width_parts_no_word():
    assert text_of(shown("(hal) ( ) 250 (ter)")) == "halter"


def test_text_that_is_drawn_twice_is_read_once():
    assert case("pdf-drawn-twice-later.pdf").count("Limits of liability") == 1


def test_a_single_word_may_be_drawn_again_and_a_repeated_word_stays():
    others = [at(72, 300 + 30 * row, f"Line {row}.") for row in range(8)]
    text = text_of(at(72, 150, "Never say that that is so."), *others, at(72.4, 150.4, "Never"))
    assert text.startswith("Never say that that is so.\n\nLine 0.")
    assert text.count("Never") == 1


def test_accents_join_the_letters_that_they_are_drawn_over():
    drawn = "(Age) 440 <88> -107 (ncia ) <b4> 440 (etat, l) <b4> (eau)"
    assert text_of(shown(drawn, "F0")) == "Agência état, l´eau"


def test_raised_and_lowered_digits_change_no_number():
    drawn = "BT /F0 10 Tf 72 600 Td (10) Tj /F0 7 Tf {} Ts (2) Tj /F0 10 Tf 0 Ts (, or so) Tj ET"
    assert text_of(drawn.format(3)) == "10², or so"
    assert text_of(drawn.format(-2)) == "10₂, or so"


def test_the_symbol_font():
    assert case("pdf-symbol-font.pdf") == "The leakage shall be ≤ 5 μA and the load ≥ 10 kΩ."
    assert case("docx-symbol-font.docx") == "The leakage shall be ≤ 5 μA and the load 10 kΩ."


def test_symbols_table_is_that_of_pdftotext(pdftotext):
    drawn = [shown(f"<{code:x}>", "Symbol") for code in SYMBOL_CODES]
    told = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf(*([x] for x in drawn)),
                          capture_output=True, check=True)  # fmt: skip
    theirs = unicodedata.normalize("NFKC", told.stdout.decode()).replace("∆", "Δ").split()
    ours = [unicodedata.normalize("NFKC", with_symbols(chr(x), "Symbol")) for x in SYMBOL_CODES]
    differing = [x for x, *both in zip(SYMBOL_CODES, ours, theirs, strict=True) if len({*both}) > 1]
    assert differing == [0x60]  # the bar of a root, which Unicode lacks


def test_symbols_that_a_pdf_names_rightly_stay():
    assert text_of(shown("<b4 20 b8 20 d8 20 d2 20 b1 20 a3>", "Symbol")) == "× ÷ ¬ ® ± ≤"


@pytest.mark.parametrize(
    ("named", "width", "meant"),
    [("×", 0.55, "×"), ("×", 0.25, "⋅"), ("®", 0.99, "→"), ("¯", 0.6, "↓"), ("¯", 0.77, "⊕")],
)
def test_a_glyphs_width_tells_what_it_is(named, width, meant):
    assert glyph_shown(named, "ABCDEF+SymbolMT", width) == meant


@pytest.mark.parametrize("font", ["Segoe UI Symbol", "OpenSymbol", "NotoSansSymbols-Regular"])
def test_other_fonts_with_that_word_in_their_name_are_left_alone(font):
    assert with_symbols("£ 5 mA", font) == "£ 5 mA"


def test_a_ticked_box_in_a_pdf():
    assert text_of(at(72, 150, "þ", font="Dingbats"), at(84, 150, "Agreed")) == "☑ Agreed"


def test_word_takes_the_font_from_styles_too_and_counts_unknown_symbols():
    styles = '<w:style w:styleId="Greek"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr></w:style>'
    runs = [
        run("m", '<w:rStyle w:val="Greek"/>'),
        run("m", '<w:rStyle w:val="Greek"/><w:rFonts w:ascii="Arial"/>'),
        run(" m£ ", '<w:rFonts w:ascii="Arial" w:hAnsi="Symbol"/>'),
        run("oJ", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'),
    ]
    document = read_document(docx(paragraph("".join(runs)), styles=styles), "docx")
    assert document.text == "μm m≤ ☐\uf04a"
    assert [*map(str, document.remarks)] == ["Symbols that stand for no known character (1)"]


def test_html_that_word_has_saved():
    page = (
        "<p><span style='font-family:\"Symbol\"'>£ 5 <b>m</b><i style='font-family:Arial'>A</i>"
        "</span> <font face='Wingdings, serif'>x</font> max"
    )
    assert read_document(page.encode(), "html").text == "≤ 5 μA ☒ max"
