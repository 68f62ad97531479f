"""Tell what a file is from its content, and refuse one whose name says otherwise."""

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import Literal, TypeAlias

from sidu_core.errors import SiduError

Kind: TypeAlias = Literal["pdf", "docx", "workbook", "html", "markdown", "text"]

_SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "pdf": (".pdf",),
    "docx": (".docx", ".docm", ".dotx"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown"),
    "text": (".txt", ".text", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".ann"),
}
_TITLES: dict[Kind, str] = {
    "pdf": "a PDF",
    "docx": "a Word document",
    "workbook": "a spreadsheet",
    "html": "a web page",
    "markdown": "Markdown",
    "text": "plain text",
}
_OF_TEXT = ("html", "markdown", "text")
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)
OFFICE_SUFFIXES = (*_SUFFIXES["docx"], *_SUFFIXES["workbook"], ".pptx", ".odt", ".odp", ".epub")


def kind_of(name: str, data: bytes) -> Kind:
    if not data:
        raise SiduError("the file is empty")
    suffix = PurePosixPath(name).suffix.lower()
    claimed = next((kind for kind, own in _SUFFIXES.items() if suffix in own), None)
    found = _by_content(data, suffix, claimed)
    if claimed in _OF_TEXT and found in _OF_TEXT:
        return claimed
    if claimed not in (None, found):
        if found == "text" and b"\0" in data[:4096]:
            raise SiduError(f"it is named {suffix} but is not {_TITLES[claimed]}")
        ending = _SUFFIXES[found][0]
        raise SiduError(f"it is named {suffix} but is {_TITLES[found]}; rename it to {ending}")
    return found


def _by_content(data: bytes, suffix: str, claimed: Kind | None) -> Kind:
    # PDF viewers allow for some bytes in front.
    if data.startswith(b"%PDF-") or (claimed == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if data.startswith(_ZIP):
        return _zipped_kind(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise SiduError("this Office file has a password; save a copy without it")
        if suffix == ".xls":
            return "workbook"
        raise SiduError("this is in Office's format before 2007; save it as .docx or .xlsx")
    if data.startswith(b"{\\rtf"):
        raise SiduError("this is RTF; save it as .docx")
    if _PICTURE.match(data):
        raise SiduError("this is a picture; to have a scan read, save it as a PDF")
    return "html" if _WEB_PAGE.match(data) else "text"


def _zipped_kind(data: bytes) -> Kind:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            folders = {name.partition("/")[0] for name in package.namelist()}
    except zipfile.BadZipFile as error:
        raise SiduError("this Office file or ZIP archive is damaged or cut off") from error
    if "word" in folders and "[Content_Types].xml" in folders:
        return "docx"
    if "xl" in folders or b"opendocument.spreadsheet" in data[:200]:
        return "workbook"
    if {"[Content_Types].xml", "mimetype"} & folders:
        raise SiduError("this kind of Office file cannot be read; save it as .docx or as a PDF")
    raise SiduError("this is a ZIP archive, not a document")
