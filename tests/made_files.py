"""Small PDF, Word, Excel and ZIP files. The benchmarks use them too."""

import io
import zipfile

import pypdfium2
import xlsxwriter
from PIL.Image import Resampling

_FONT = "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding {} >>"
_ENCODING = "<< /BaseEncoding /WinAnsiEncoding /Differences [1 /ffi 3 /nameless] >>"
_MORE_FONTS = " ".join(
    f"/{name} {_FONT.format(font, encoding)}"
    for name, font, encoding in (
        ("Italic", "Times-Italic", "/WinAnsiEncoding"),
        ("Courier", "Courier-Bold", "/WinAnsiEncoding"),
        ("Symbol", "Symbol", "null"),
        ("Dingbats", "Wingdings-Regular", "/WinAnsiEncoding"),
    )
)
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def at(x, y, text, size=10, bold=False, before="", font=None):
    """Text with its baseline y points below the top. \\1 is the ligature ffi, and \\3 nothing."""
    codes = text.encode("cp1252").hex()
    name = font or f"F{int(bold)}"
    return f"q {before} BT /{name} {size} Tf 1 0 0 1 {x} {792 - y} Tm <{codes}> Tj ET Q"


def column(x, y, lines, step=12, **look):
    return [at(x, y + step * row, line, **look) for row, line in enumerate(lines) if line]


def pdf(*pages, page_entries="", title=""):
    """Each page is a list of drawing commands, on US Letter."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        *(_FONT.format(name, _ENCODING) for name in ("Helvetica", "Helvetica-Bold")),
    ]
    for commands in map("\n".join, pages):
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << /F0 3 0 R /F1 4 0 R {_MORE_FONTS} >> >> {page_entries} >>"
        )
        objects.append(f"<< /Length {len(commands)} >>\nstream\n{commands}\nendstream")
    objects.append(f"<< /Title <feff{title.encode('utf-16-be').hex()}> >>")
    out, places = io.StringIO(), []
    out.write("%PDF-1.4\n")
    for number, content in enumerate(objects, start=1):
        places.append(f"{out.tell():010} 00000 n \n")
        out.write(f"{number} 0 obj\n{content}\nendobj\n")
    size, start = len(objects) + 1, out.tell()
    out.write(f"xref\n0 {size}\n0000000000 65535 f \n{''.join(places)}")
    out.write(
        f"trailer\n<< /Size {size} /Root 1 0 R /Info {size - 1} 0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
    return out.getvalue().encode("ascii")


def with_scanned_pages(data, *numbers, degrees=0):
    """These pages become pictures of themselves, turned against the clock about their middle."""
    source, made = pypdfium2.PdfDocument(data), pypdfium2.PdfDocument.new()
    for index, page in enumerate(source):
        if index + 1 in numbers:
            picture = page.render(200 / 72).to_pil()
            picture = picture.rotate(
                degrees, Resampling.BICUBIC, degrees % 90 == 0, fillcolor="white"
            )
            picture.save(scan := io.BytesIO(), "PDF", resolution=200)
            made.import_pages(pypdfium2.PdfDocument(scan.getvalue()))
        else:
            made.import_pages(source, [index])
    made.save(out := io.BytesIO())
    return out.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, **parts):
    """`parts` may be styles, numbering, footnotes and endnotes."""

    def relations(targets):
        each = (f'<Relationship Type="{_RELATION}/{x}" Target="{y}"/>' for x, y in targets.items())
        return f"<Relationships>{''.join(each)}</Relationships>"

    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": relations({name: f"{name}.xml" for name in parts}),
            "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
            **{f"word/{x}.xml": f"<w:{x} {_WORD}>{own}</w:{x}>" for x, own in parts.items()},
        }
    )


def xlsx(hidden=(), **sheets):
    settings = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(out := io.BytesIO(), settings) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return out.getvalue()
