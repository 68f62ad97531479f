from sidu_core.readers.word import read_word
from tests.made_files import docx, paragraph, run


def read(*body, **parts):
    return read_word(docx("".join(body), **parts), lambda _share: None)


def blocks(*body, **parts):
    return read(*body, **parts).text.split("\n\n")


def item(text, level=0, number=1):
    return paragraph(
        text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    )


def level(index, kind, shape, more=""):
    return (
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{shape}"/>{more}</w:lvl>'
    )


def row(*cells, settings=""):
    return f"<w:tr><w:trPr>{settings}</w:trPr>{''.join(f'<w:tc>{x}</w:tc>' for x in cells)}</w:tr>"


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "decimal", "%1.")
    + level(1, "decimal", "%1.%2", '<w:pStyle w:val="Ueb2"/>')
    + level(2, "lowerLetter", "(%3)")
    + level(3, "lowerRoman", "(%4)")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


def test_tracked_changes_are_accepted():
    changed = (
        run("Pay ")
        + "<w:del><w:r><w:delText>ten</w:delText></w:r></w:del>"
        + f"<w:ins>{run('five')}</w:ins><w:moveFrom>{run(' at once')}</w:moveFrom>"
    )
    document = read(
        paragraph(changed, "<w:rPr><w:del/></w:rPr>"),
        paragraph(f"{run(' pounds')}<w:moveTo>{run(' at once')}</w:moveTo>"),
        f"<w:tbl>{row(paragraph('Gone'), settings='<w:del/>')}{row(paragraph('Kept'))}</w:tbl>",
    )
    assert document.text == "Pay five pounds at once\n\nKept"
    assert "accepted" in str(document.remarks[0])


def test_lists_are_numbered_as_word_numbers_them():
    places = [
        (0, 1),
        (1, 1),
        (2, 1),
        (2, 1),
        (3, 1),
        (1, 1),
        (2, 1),
        (0, 1),
        (0, 2),
        (1, 2),
        (0, 2),
    ]
    numbered = blocks(*(item("x", *place) for place in places), numbering=NUMBERING)
    markers = ["1.", "1.1", "(a)", "(b)", "(i)", "1.2", "(a)", "2.", "7.", "7.1", "8."]
    assert numbered == [f"{marker} x" for marker in markers]


def test_a_heading_takes_its_level_and_number_from_a_style_in_any_language():
    styles = (
        '<w:style w:styleId="Ueb2"><w:name w:val="heading 2"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Mine"><w:basedOn w:val="Ueb2"/></w:style>'
    )
    body = item("Allgemeines"), paragraph("Prüfung", '<w:pStyle w:val="Mine"/>')
    document = read(*body, numbering=NUMBERING, styles=styles)
    [(start, end, depth)] = document.structure.headings
    assert (document.text[start:end], depth) == ("1.1 Prüfung", 2)


def test_notes_are_numbered_by_their_order_and_follow_the_text():
    def cite(kind, number):
        return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'

    def note(kind, number, text):
        return f'<w:{kind} w:id="{number}">{paragraph(text)}</w:{kind}>'

    body = paragraph(
        run("A") + cite("footnote", 9) + run(" B") + cite("endnote", 2) + cite("footnote", 4)
    )
    footnotes = (
        note("footnote", 4, "Four") + note("footnote", 9, "Nine") + note("footnote", 5, "Unused")
    )
    found = blocks(body, footnotes=footnotes, endnotes=note("endnote", 2, "End"))
    assert found == ["A[1] B[i][2]", "[1] Nine", "[i] End", "[2] Four"]


def test_tables_fields_controls_and_text_boxes_show_once_and_hidden_text_never():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    field = (
        "<w:r><w:instrText>REF x</w:instrText></w:r>"
        + run("see 10")
        + run("3", '<w:vertAlign w:val="superscript"/>')
    )
    hidden = run(" secret", "<w:vanish/>")
    either = f"<Choice>{box}</Choice><Fallback>{box}</Fallback>"
    found = blocks(
        f"<w:tbl>{row(paragraph('a'), paragraph(''), paragraph('c'))}</w:tbl>",
        f"<w:sdt><w:sdtContent>{paragraph(field + hidden)}</w:sdtContent></w:sdt>",
        paragraph(f"<w:r><AlternateContent>{either}</AlternateContent></w:r>"),
    )
    assert found == ["a\t\tc", "see 10³", "Boxed"]


def test_formulas_symbols_and_form_fields_keep_their_meaning():
    half = f"<oMath><f><num>{run('1')}</num><den>{run('x+2')}</den></f></oMath>"
    signs = [("Symbol", "F02D"), ("Symbol", "F057"), ("Wingdings 2", "F0A3"), ("Webdings", "F021")]
    symbols = "".join(
        f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>' for font, code in signs
    )
    entries = '<w:result w:val="1"/><w:listEntry w:val="Ohio"/><w:listEntry w:val="Texas"/>'
    field = f"<w:r><w:fldChar><w:ffData><w:ddList>{entries}</w:ddList></w:ffData></w:fldChar></w:r>"
    document = read(*map(paragraph, (half, symbols, run("Utah", "<w:strike/>") + field)))
    assert document.text.split("\n\n") == ["1/(x+2)", "−Ω☐\uf021", "Texas"]
    assert {remark.what.split()[0] for remark in document.remarks} == {
        "Formulas",
        "Symbols",
        "Struck-out",
    }
