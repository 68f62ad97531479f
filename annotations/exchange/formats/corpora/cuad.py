"""CUAD: `master_clauses.csv`, whose cells quote the contracts in `full_contract_txt/`."""

import hashlib
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from annotations.exchange.formats.common.archives import Members
from annotations.exchange.formats.common.quotes import QuoteFinder
from annotations.exchange.formats.common.spool import spooled
from annotations.exchange.formats.corpora.csv_rows import listed, read_rows
from annotations.exchange.records import DocumentRecord, Remarks
from annotations.projects.names import clean_name
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from sidu_core.errors import SiduError
from sidu_core.text.files import naming
from sidu_core.text.freezing import freeze

TABLE = "master_clauses.csv"

_AUTHOR = Author("The Atticus Project (Hendrycks et al. 2021)")
_NAME = "Filename"
_README = "CUAD_v1_README.txt"
_CATEGORY = re.compile(r"Category:\s*(.+)\n\s*Description:\s*(.+)")
_COLUMN_OF = {  # the categories that the README names otherwise than the table
    "affiliateiplicenselicensee": "affiliatelicenselicensee",
    "affiliateiplicenselicensor": "affiliatelicenselicensor",
    "noticetoterminaterenewal": "noticeperiodtoterminaterenewal",
    "pricerestriction": "pricerestrictions",
    "rightoffirstrefusalofferornegotiationrofrroforofn": "rofrroforofn",
}
_SUFFIX = re.compile(r"\.(pdf|txt)\W*$", re.IGNORECASE)


def split_of(name: str) -> str:
    """CUAD's table has no split, so each contract gets a fixed one: 70/10/20."""
    lot = int(hashlib.sha256(name.encode()).hexdigest(), 16) % 100
    return "train" if lot < 70 else "val" if lot < 80 else "test"


def read_cuad(members: Members, remarks: Remarks, encoding: str | None) -> Iterator[DocumentRecord]:
    with spooled(members, _key, remarks, encoding) as files:
        descriptions = _descriptions(files.get(_README, ""))
        if TABLE not in files:
            raise SiduError(f"this is not CUAD: it has no {TABLE}")
        unused = set(files) - {TABLE, _README}
        if not unused:
            raise SiduError("it has no contracts; import the folder that holds full_contract_txt")
        alike = defaultdict(list)
        for file in unused:
            alike[_plain(file)].append(file)
        for origin, row in read_rows(TABLE, io.StringIO(files[TABLE], newline=""), [_NAME]):
            exact = f"{_SUFFIX.sub('', row[_NAME])}.txt"
            found = [exact] if exact in files else alike[_plain(row[_NAME])]
            if len(found) != 1:
                why = "several files have its name" if found else "its text is missing"
                remarks.add(f"Rows skipped because {why}", row[_NAME] or origin)
                continue
            unused.discard(found[0])
            with remarks.checking(origin):
                record = _record(origin, found[0], files[found[0]], row, remarks)
                scheme = (
                    LabelSpec(label.name, None, descriptions.get(_plain(label.name), ""))
                    for label in record.scheme
                )
                yield replace(record, scheme=tuple(scheme))
        for file in sorted(unused):
            remarks.add("Texts skipped because the table has no row for them", file)


def _key(path: PurePosixPath) -> str | None:
    is_contract = "full_contract_txt" in path.parts and path.suffix.lower() == ".txt"
    return path.name if is_contract or path.name in (TABLE, _README) else None


def _descriptions(readme: str) -> dict[str, str]:
    return {
        _COLUMN_OF.get(_plain(name), _plain(name)): " ".join(description.split())
        for name, description in _CATEGORY.findall(readme)
    }


def _plain(name: str) -> str:
    """The table and the folder differ in ampersands, apostrophes, accents and spaces."""
    letters = unicodedata.normalize("NFKD", _SUFFIX.sub("", name)).casefold()
    return re.sub(r"[^a-z0-9]", "", letters)


def _record(
    origin: str, file: str, content: str, row: dict[str, str], remarks: Remarks
) -> DocumentRecord:
    name, text = clean_name(_SUFFIX.sub("", file), "document"), freeze(content)
    cells = {
        clean_name(column, "label"): cell
        for column, cell in row.items()
        if column not in ("", _NAME) and "answer" not in column.casefold()
    }
    finder, labels, spans = QuoteFinder(name, text, remarks), [], []
    for label, cell in cells.items():
        with naming(label):
            quotes = listed(cell)
        labels += [label] if quotes else []
        for quote in quotes:
            spans += finder.spans(quote.split("<omitted>"), label, _AUTHOR)
    scheme = tuple(map(LabelSpec, cells))
    return DocumentRecord(origin, name, text, split_of(name), {_AUTHOR: labels}, spans, scheme)
