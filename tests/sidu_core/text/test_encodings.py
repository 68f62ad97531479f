import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sidu_core import SiduError
from sidu_core.text.files import USUAL_ENCODINGS, check_encoding, decode

# Model-made sentences.
GERMAN = "Die Größe der Prüfung – „gut“ – kostet 5 €."
POLISH = "Umowa wchodzi w życie z dniem podpisania i może zostać rozwiązana."
RUSSIAN = "Договор вступает в силу со дня его подписания сторонами."
JAPANESE = "この契約は、署名した日から効力を生じます。"
LEGACY = [
    (GERMAN, "cp1252"),
    (GERMAN, "mac-roman"),
    (POLISH, "cp1250"),
    (POLISH, "iso-8859-2"),
    (RUSSIAN, "cp1251"),
    (RUSSIAN, "koi8-r"),
    (JAPANESE, "cp932"),
]
ENGLISH = "The seller gives no warranty at all.\n"


def read(data, encoding=None, **more):
    warnings = []
    return decode(data, warnings.append, encoding, **more), warnings


@pytest.mark.parametrize("times", [1, 500])
@pytest.mark.parametrize(("text", "encoding"), LEGACY, ids=[name for _, name in LEGACY])
def test_an_old_encoding_is_found_and_reported_as_a_guess(text, encoding, times):
    found, [warning] = read((text * times).encode(encoding))
    assert found == text * times
    assert "a guess" in warning
    assert text.encode(encoding).decode(warning.split()[2].rstrip(",")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_is_no_guess(encoding):
    assert read(GERMAN.encode(encoding)) == (GERMAN, [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_letter_beyond_ascii_may_come_late(encoding):
    text = ENGLISH * 30_000 + GERMAN
    assert read(text.encode(encoding))[0] == text


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from("\t\n\r\f")))
@example("1 +ZeVnLIqe- 2")  # as in UTF-7
@example("~{<:Ky2;S{#,NpJ)l6HK!#~}")  # as in HZ
@example("Page 1\fPage 2, 100% \\ ~")
@example('<meta charset="windows-1252">Größe')
@example("§ 7 – 5 °C ± 2 µm")
def test_valid_utf_8_is_read_as_that(text):
    for is_html in (False, True):
        assert read(f"-{text}".encode(), is_html=is_html) == (f"-{text}", [])


@pytest.mark.parametrize(
    ("text", "declared", "encoding"),
    [(RUSSIAN, "iso-8859-5", "iso-8859-5"), (GERMAN, "iso-8859-1", "cp1252")],
    ids=["rare", "as a browser reads it"],
)
def test_a_page_that_declares_its_encoding_is_no_guess(text, declared, encoding):
    page = f'<meta charset="{declared}"><p>{text}'
    assert read(page.encode(encoding), is_html=True) == (page, [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("§ 7 – 5 °C ± 2 µm, 10 €", "cp1252"),
        (GERMAN[:9], "cp850"),
        ("Hi", "utf-16-le"),
        ("Spaß“", "cp1252"),  # which happens to be valid UTF-8
        ("GIF89a is a format.", "utf-8"),
    ],
)
def test_a_named_encoding_reads_what_cannot_be_guessed(text, encoding):
    assert read(text.encode(encoding), encoding) == (text, [])


def test_a_named_encoding_allows_a_byte_order_mark_and_plain_ascii():
    assert read(GERMAN.encode("utf-8-sig"), "utf-8") == (GERMAN, [])
    assert read(ENGLISH.encode(), "cp1250") == (ENGLISH, [])


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (f"One\n{POLISH}".encode("cp1250"), "utf-8", "line 2 is not valid utf-8"),
        (POLISH.encode("utf-16"), "latin-1", "text that is not latin-1"),
        (b"Three", "utf-16", "line 1 is not valid utf-16"),
        (RUSSIAN.encode()[:-2], None, "line 1 is not valid utf-8"),
        (b"%PDF-1.7 and so on", None, "not plain text"),
    ],
    ids=range(5),
)
def test_a_wrong_encoding_is_refused(data, encoding, cause):
    with pytest.raises(SiduError, match=cause):
        read(data, encoding)


@pytest.mark.parametrize("name", ["klingon", "", "base64", "undefined", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(SiduError, match="there is no encoding"):
        check_encoding(name)


@pytest.mark.parametrize("name", USUAL_ENCODINGS)
def test_each_offered_encoding_can_be_named(name):
    assert read(ENGLISH.encode(name), name) == (ENGLISH, [])
