"""Make a record of one document: a plain text, or what a parser has read."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from annotations.exchange.records import DocumentRecord, Remarks
from annotations.projects.names import document_name
from sidu_core.readers.blocks import Document
from sidu_core.text.freezing import freeze


def read_plain_text(name: str, content: str, remarks: Remarks) -> Iterator[DocumentRecord]:
    with remarks.checking(name):
        yield document_record(name, Document(freeze(content)))


def document_record(name: str, document: Document) -> DocumentRecord:
    title = document_name(PurePosixPath(name).name, document.text)
    structure = document.noted_structure
    return DocumentRecord(name, title, document.text, structure=structure, boxes=document.boxes)
