"""Put documents and spans into a store, and read them back, in a line each."""

import io
import json
import uuid

from annotations.exchange.exporting.export_formats import EXPORTS
from annotations.exchange.exporting.exporter import export_project
from annotations.exchange.formats.common.options import Options
from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import files_source
from annotations.projects.documents import get_document, get_text
from annotations.projects.originals import original_hash, save_original
from annotations.projects.people import Author
from annotations.projects.projects import find_project
from annotations.projects.rights import User
from annotations.runs.results import load_explanation
from annotations.schema import Document, Job
from annotations.spans.document_search import Query, around
from annotations.spans.layers import read_layers
from sidu_core.text.freezing import text_hash

SCHEME = [
    {"name": "NEG", "group": "Sentiment"},
    {"name": "POS", "group": "Sentiment"},
    {"name": "Quote"},
]


def import_bytes(store, name, content, project="P", **options):
    return import_sources(
        store, project, name, [files_source([(name, io.BytesIO(content))], Options(**options))]
    )


def import_lines(store, *lines, project="P"):
    content = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
    return import_bytes(store, "in.jsonl", content, project)


def add_document(store, text, project="P", **fields):
    line = {"name": "doc", "text": text, "scheme": SCHEME} | fields
    return import_lines(store, line, project=project).counts.first_document


def export_bytes(store, file_format, project="P"):
    """With what the export reports."""
    remarks = export_project(
        store, find_project(store, project), EXPORTS[file_format], out := io.BytesIO()
    )
    return out.getvalue(), "\n".join(remarks)


def exported(store, project="P"):
    return [json.loads(line) for line in export_bytes(store, "jsonl", project)[0].splitlines()]


def alone(name):
    return User.alone(Author(name))


def document_names(store, project_id):
    return around(store, Query(project_id, alone("Ana")), 0, 10**6)[1]


def names(store, project="P"):
    found = find_project(store, project)
    return list(document_names(store, found.id).values()) if found else []


def spans(store, document_id):
    return [span for layer in read_layers(store, document_id) for span in layer.spans]


def quotes(store, document_id):
    text = get_text(store, get_document(store, document_id).text_hash)
    return [text[span.start : span.end] for span in spans(store, document_id)]


def span_operation(document, text, quote, **fields):
    start = text.index(quote)
    return {
        "kind": "span",
        "id": uuid.uuid4().hex,
        "span": uuid.uuid4().hex,
        "document": document,
        "start": start,
        "end": start + len(quote),
        "quote": quote,
        "label": 1,
    } | fields


def revised(operation, **changes):
    return operation | {"id": uuid.uuid4().hex, "base": operation["id"]} | changes


def stored_view(store, text, unit="word"):
    with store.reading() as session:
        jobs = session.query(Job).filter_by(text_hash=text_hash(text))
        [key] = [job.key for job in jobs if job.kind == "explanation"]
    return load_explanation(store, key, text_hash(text)).view(unit)


def store_as_released(store, name, pdf, text, project="P"):
    """A PDF of one page as the first release kept it: with the text that it read, and no boxes."""
    pages = [{"start": 0, "page": 1}]
    document = add_document(store, text, project, name=name, page_starts=pages)
    save_original(store, pdf, 0)
    with store.writing() as session:
        session.get_one(Document, document).original = original_hash(pdf)
    return document
