"""brat's standoff format: a .ann file beside each .txt, with offsets in code points."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

from annotations.exchange.formats.common.offsets import Claim, Placer
from annotations.exchange.formats.common.zip_writer import FileNames, archive_into
from annotations.exchange.records import (
    UNNAMED_AUTHOR,
    DocumentRecord,
    Remarks,
    SpanRecord,
    author_named,
)
from annotations.exchange.stored_documents import StoredDocument
from annotations.projects.names import clean_name
from annotations.projects.people import MODEL_SUFFIX, Author
from annotations.projects.projects import ProjectInfo
from sidu_core.errors import SiduError

CONFIGURATION = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")

_ANNOTATORS, _UNMARKED = "annotators", "unannotated"
_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?: ?; ?\d+ \d+)*)(?:[\t ](.*))?")
_NOTE = re.compile(r"#\S*\s+\S+ (\S+)(?:[\t ](.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (\S+)(?: (\S+))?\s*")
_EVENT = re.compile(r"(E\S*)\s+[^\s:]+:(\S+).*")
_OTHERS = {"R": "Relations", "*": "Relations", "E": "Events' arguments", "N": "Normalisations"}
_ONE_LINE = re.compile(r"[^\n\t\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def display_names(visual_conf: str) -> dict[str, str]:
    """A type may have no spaces; its first display name may."""
    section = re.search(r"^\[labels\](.*?)(?=^\[|\Z)", visual_conf, re.M | re.S)
    lines = re.findall(r"^([^#\s|]+) *\| *([^|\r\n]*[^|\s])", section[1] if section else "", re.M)
    return dict(lines)


def read_pair(
    name: str, raw: str, standoff: str, shown: Mapping[str, str], placer: Placer
) -> Iterator[DocumentRecord]:
    """`name` is the path of the .ann file."""
    path, remarks, claims, lines = PurePosixPath(name), placer.remarks, list[Claim](), list[int]()
    is_credited = path.parent.parent.name == _ANNOTATORS
    author = author_named(path.parent.name) if is_credited else UNNAMED_AUTHOR
    marks, notes = _lines(name, standoff, remarks)
    for line, mark in marks:
        with remarks.checking(origin := f"{name} line {line}"):
            label = clean_name(shown.get(mark[2], mark[2]), "label")
            note = "\n".join(said for _, said in notes.pop(mark[1], ()))
            own = _rejoined(raw, _claims(mark, SpanRecord(0, 0, label, author, note)))
            if len(own) > 1:
                remarks.add("Spans in several pieces, imported as a span for each", origin)
            claims += own
            lines += [line] * len(own)
    for origin, _ in (note for own in notes.values() for note in own):
        remarks.add("Notes and attributes that are not on a span, which were not imported", origin)
    with remarks.checking(name):
        text, spans = placer.place(raw, claims, name, lines)
        yield DocumentRecord(name, clean_name(path.stem, "document"), text, spans=spans, file=name)


def _lines(
    name: str, standoff: str, remarks: Remarks
) -> tuple[list[tuple[int, re.Match[str]]], dict[str, list[tuple[str, str]]]]:
    """The spans with their lines, and by their ids what is said about them, with its origin."""
    marks, notes = [], defaultdict(list)
    lines = [(n, x) for n, x in enumerate(re.split(r"\r\n?|\n", standoff), start=1) if x.strip()]
    triggers = {event[1]: event[2] for _, line in lines if (event := _EVENT.fullmatch(line))}
    for number, line in lines:
        origin = f"{name} line {number}"
        if span := _SPAN.fullmatch(line):
            marks.append((number, span))
        elif note := _NOTE.fullmatch(line):
            notes[triggers.get(note[1], note[1])].append((origin, (note[2] or "").strip()))
        elif flag := _ATTRIBUTE.fullmatch(line):
            said = f"{flag[1]}: {flag[3]}" if flag[3] else flag[1]
            notes[triggers.get(flag[2], flag[2])].append((origin, said))
        elif line[0] in _OTHERS:
            remarks.add(f"{_OTHERS[line[0]]}, which were not imported", origin)
        else:
            remarks.refuse(SiduError(f"{origin}: {line[:40]!r} is not a line of brat's format"))
    return marks, notes


def _claims(mark: re.Match[str], blank: SpanRecord) -> list[Claim]:
    """The quote joins the pieces by a space."""
    claims, place, quote = list[Claim](), 0, mark[4]
    pieces = [tuple(map(int, piece.split())) for piece in mark[3].split(";")]
    for start, end in pieces:
        own = quote if len(pieces) == 1 else quote and quote[place : place + end - start]
        claims.append((replace(blank, start=start, end=end), own or None))
        place += end - start + 1
    return claims


def _rejoined(raw: str, claims: list[Claim]) -> list[Claim]:
    """brat breaks a span at each line end."""
    joined = claims[:1]
    for span, quote in claims[1:]:
        last, its_quote = joined[-1]
        if last.end <= span.start and not raw[last.end : span.start].strip():
            joined[-1] = replace(last, end=span.end), its_quote and quote and f"{its_quote} {quote}"
        else:
            joined.append((span, quote))
    return joined


def write_brat(
    project: ProjectInfo, documents: Iterable[StoredDocument], out: IO[bytes], remarks: Remarks
) -> None:
    types, files, folders = _types(project, remarks), FileNames(remarks), FileNames(remarks)
    with archive_into(out) as archive:
        entities = "".join(f"{name}\n" for name in types.values())
        overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n"
        archive.add(
            "annotation.conf",
            f"[entities]\n{entities}[relations]\n{overlap}[events]\n[attributes]\n",
        )
        shown = "".join(f"{own} | {name.replace('|', '/')}\n" for name, own in types.items())
        archive.add("visual.conf", f"[labels]\n{shown}[drawing]\n")
        for number, document in enumerate(documents):
            file = files.of(document.name, number)
            standoffs = {}
            for author in document.authors:
                own = folders.of(author.name, author, MODEL_SUFFIX if author.is_model else "")
                lines = _standoff(document, author, types, remarks)
                standoffs[f"{_ANNOTATORS}/{own}"] = "".join(lines)
            for folder, standoff in (standoffs or {_UNMARKED: ""}).items():
                archive.add(f"{folder}/{file}.txt", document.text)
                archive.add(f"{folder}/{file}.ann", standoff)


def _types(project: ProjectInfo, remarks: Remarks) -> dict[str, str]:
    types: dict[str, str] = {}
    for label in project.labels:
        own = re.sub(r"[^A-Za-z0-9_-]|^-", "_", label.name)
        while own in types.values():
            own += "_"
        types[label.name] = own
        if own != label.name:
            remarks.add(
                "Labels whose type is spelt otherwise; visual.conf has their names", label.name
            )
        if "|" in label.name:
            remarks.add("Labels in which | became /", label.name)
    return types


def _standoff(
    document: StoredDocument, author: Author, types: Mapping[str, str], remarks: Remarks
) -> Iterator[str]:
    for number, span in enumerate(document.spans_of(author), start=1):
        pieces = list(_ONE_LINE.finditer(document.text, span.start, span.end))
        places = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        if (pieces[0].start(), pieces[-1].end()) != (span.start, span.end):
            remarks.add("Spans that lost a line end or a tab at their edge", document.name)
        yield f"T{number}\t{types[span.label]} {places}\t{' '.join(x[0] for x in pieces)}\n"
        if note := " ".join(_ONE_LINE.findall(span.note)):
            yield f"#{number}\tAnnotatorNotes T{number}\t{note}\n"
        if note != span.note:
            remarks.add("Notes joined into one line", document.name)
