"""Read a document of any kind."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sidu_core.errors import PasswordError, SiduError
from sidu_core.limits import MAX_FILE_BYTES
from sidu_core.readers.blocks import Document, Remark, Tick
from sidu_core.readers.file_kinds import Kind
from sidu_core.readers.isolation import begin_isolated, run_isolated
from sidu_core.text.files import decode
from sidu_core.text.freezing import freeze

_PARSERS = {
    "pdf": "sidu_core.readers.pdf.reader:read_pdf",
    "docx": "sidu_core.readers.word:read_word",
    "html": "sidu_core.readers.web_page:read_web_page",
    "markdown": "sidu_core.readers.markdown:read_markdown",
}


def read_ahead(path: Path, passwords: Sequence[str]) -> None:
    """Have a PDF parsed in the meantime, if `read_document` is going to be asked for it next."""
    with suppress(OSError):  # reported when the file is read in earnest
        if (
            path.suffix.lower() == ".pdf"
            and path.is_file()
            and path.stat().st_size <= MAX_FILE_BYTES
        ):
            begin_isolated(_PARSERS["pdf"], path.read_bytes(), tuple(passwords))


def read_document(
    data: bytes,
    kind: Kind,
    passwords: Sequence[str] = (),
    tick: Tick | None = None,
    ask_password: Callable[[], str | None] = lambda: None,
    encoding: str | None = None,
) -> Document:
    document: Document
    if kind == "workbook":
        raise SiduError("this is a spreadsheet, not one document; import it into a project")
    while kind == "pdf":
        try:
            read: Document = run_isolated(_PARSERS[kind], data, tuple(passwords), tick=tick)
            return read
        except PasswordError:
            if not (typed := ask_password()):
                raise
            passwords = [typed]
    if kind == "docx":
        document = run_isolated(_PARSERS[kind], data, tick=tick)
    else:
        warnings: list[str] = []
        text = decode(data, warnings.append, encoding, is_html=kind == "html")
        document = (
            run_isolated(_PARSERS[kind], text) if kind in _PARSERS else Document(freeze(text))
        )
        document = replace(document, remarks=[*map(Remark, warnings), *document.remarks])
    return document
