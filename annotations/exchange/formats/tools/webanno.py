"""WebAnno TSV 3, as INCEpTION exports it: a row for each token, with offsets in UTF-16 units."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from annotations.exchange.formats.common.offsets import Claim, Placer, Ruler
from annotations.exchange.records import UNNAMED_AUTHOR, DocumentRecord, Remarks, SpanRecord
from annotations.projects.names import clean_name
from annotations.projects.people import Author
from sidu_core.errors import SiduError
from sidu_core.readers.blocks import check_length
from sidu_core.text.files import naming

_FORMAT = re.compile(r"\s*#FORMAT=WebAnno TSV (\S+)")
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_TOKEN = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_GRAMMAR = re.compile(r"dkpro\.core\.api\.(?:lexmorph|segmentation|syntax|transform)\.")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_VALUE = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LABEL_FEATURES = ("value", "label", "tag", "category", "type", "class")
_PROJECT_FOLDERS = ("annotation", "curation")


class _Layer(NamedTuple):
    kind: str
    name: str
    features: list[str]


class _Token(NamedTuple):
    line: int
    id: str
    is_part: bool
    start: int
    end: int
    text: str
    cells: list[str]


@dataclass
class _Sentence:
    lines: list[str] = field(default_factory=list)
    tokens: list[_Token] = field(default_factory=list)


def is_webanno(content: str) -> bool:
    return bool(_FORMAT.match(content))


def is_project_export(path: PurePosixPath) -> bool:
    return bool(re.fullmatch(r"exportedproject\d*\.json", path.name))


def is_annotation_of_a_project(path: PurePosixPath) -> bool:
    is_in_place = len(path.parts) > 2 and path.parts[-3] in _PROJECT_FOLDERS
    return is_in_place and path.stem != "INITIAL_CAS"


def read_webanno(name: str, content: str, remarks: Remarks) -> Iterator[DocumentRecord]:
    path = PurePosixPath(name)
    title, author = path.stem, UNNAMED_AUTHOR
    if is_annotation_of_a_project(path) and path.parent.suffix:  # named after the document's file
        title, author = path.parent.name, Author(path.stem.replace("CURATION_USER", "Curation"))
    try:
        layers, sentences = _parsed(name, content)
        raw, places = _text(name, sentences, remarks)
    except SiduError as error:
        remarks.refuse(error)
        return
    with remarks.checking(name):
        tokens = [token for sentence in sentences for token in sentence.tokens]
        claims = list(_claims(layers, tokens, places, author, name, remarks))
        text, spans = Placer("code-points", remarks, "code-points").place(raw, claims, name)
        yield DocumentRecord(name, clean_name(title, "document"), text, spans=spans, file=name)


def _parsed(name: str, content: str) -> tuple[list[_Layer], list[_Sentence]]:
    if not (version := _FORMAT.match(content)) or not version[1].startswith("3"):
        raise SiduError(f"{name}: its first line is not #FORMAT=WebAnno TSV 3")
    layers, sentences = [], list[_Sentence]()
    for number, line in enumerate(re.split(r"\r\n?|\n", content), start=1):
        with naming(f"{name} line {number}"):
            if layer := _LAYER.fullmatch(line):
                kind, *features = layer[2].strip().split("|")
                layers.append(_Layer(layer[1], kind, [*filter(None, features)] or [""]))
            elif line.startswith("#Text="):
                if not sentences or sentences[-1].tokens:
                    sentences.append(_Sentence())
                sentences[-1].lines.append(_unescaped(line.removeprefix("#Text=")))
            elif (row := _TOKEN.fullmatch(line)) and sentences:
                cells, width = row[6].rstrip().split("\t"), sum(len(x.features) for x in layers)
                if len(cells) < width:
                    raise SiduError(f"it has {len(cells)} annotation cells, and the header {width}")
                start, end, word = int(row[3]), int(row[4]), _unescaped(row[5])
                sentences[-1].tokens.append(
                    _Token(number, row[1], bool(row[2]), start, end, word, cells)
                )
            elif line.strip() and not line.startswith("#"):
                raise SiduError(f"{line[:40]!r} is not a token's row below a #Text line")
    if sentences and not sentences[-1].tokens:
        raise SiduError(f"{name}: it is cut off: its last sentence has no tokens")
    return layers, sentences


def _text(
    name: str, sentences: list[_Sentence], remarks: Remarks
) -> tuple[str, dict[int, tuple[int, int]]]:
    """The format keeps only how much stood between sentences. Places are by the token's line."""
    parts, places, points, units = [], dict[int, tuple[int, int]](), 0, 0
    for sentence in sentences:
        text, first = "\n".join(sentence.lines), sentence.tokens[0].start
        gap = first - units if first >= units else 1
        with naming(f"{name} line {sentence.tokens[0].line}"):
            check_length(points + gap)
        parts += ["\n" * min(gap, 2) + " " * (gap - 2) if gap > 1 else " " * gap, text]
        ruler = Ruler(text, "utf-16")
        own = [
            (ruler.to_point(x.start - first), ruler.to_point(x.end - first))
            for x in sentence.tokens
        ]
        if any(text[a:b] != x.text for x, (a, b) in zip(sentence.tokens, own, strict=True)):
            own = _searched(name, text, sentence.tokens)
            remarks.add(
                "Sentences whose offsets miss their text, so their words were looked up", name
            )
        elif text[max(end for _, end in own) :].strip():
            raise SiduError(
                f"{name} line {sentence.tokens[-1].line}: its sentence's last rows are missing"
            )
        points += gap
        places |= {
            x.line: (points + a, points + b) for x, (a, b) in zip(sentence.tokens, own, strict=True)
        }
        points, units = points + len(text), first + ruler.to_units(len(text))
    return "".join(parts), places


def _searched(name: str, text: str, tokens: list[_Token]) -> list[tuple[int, int]]:
    places, whole = [], (0, 0)
    for token in tokens:
        within = whole if token.is_part else (whole[1], len(text))
        if not (found := re.compile(re.escape(token.text), re.I).search(text, *within)):
            raise SiduError(f"{name} line {token.line}: its sentence lacks {token.text[:40]!r}")
        places.append(found.span())
        whole = whole if token.is_part else found.span()
    return places


def _claims(
    layers: list[_Layer],
    tokens: list[_Token],
    places: dict[int, tuple[int, int]],
    author: Author,
    name: str,
    remarks: Remarks,
) -> Iterator[Claim]:
    first = 0
    for layer in layers:
        columns, first = slice(first, first + len(layer.features)), first + len(layer.features)
        marked = [token for token in tokens if set(token.cells[columns]) != {"_"}]
        short_name = layer.name.rpartition(".")[2]
        if marked and (layer.kind == "RL" or _GRAMMAR.search(layer.name)):
            remarks.add(
                f"Files whose layer {short_name} was not imported, being grammar or relations", name
            )
            continue
        if marked and (layer.kind == "CH" or any(x.startswith("ROLE_") for x in layer.features)):
            remarks.add(f"Files whose layer {short_name} was imported without its links", name)
        for own, values in _annotations(layer, marked, columns):
            # Where only part of a token is marked, some versions list the whole token too.
            parted = {token.id for token in own if token.is_part}
            edges = [
                x
                for token in own
                if token.is_part or token.id not in parted
                for x in places[token.line]
            ]
            named = sorted(values, key=lambda feature: feature.lower() not in _LABEL_FEATURES)
            label = clean_name(values.pop(named[0]) if named else short_name, "label")
            note = "\n".join(f"{feature}: {value}" for feature, value in values.items())
            yield SpanRecord(min(edges), max(edges), label, author, note), None


def _annotations(
    layer: _Layer, tokens: list[_Token], columns: slice
) -> Iterator[tuple[list[_Token], dict[str, str]]]:
    """Each with its tokens and its features' values."""
    found: dict[object, list[_Token]] = defaultdict(list)
    values: dict[object, dict[str, str]] = defaultdict(dict)
    for token in tokens:
        stacks = [_STACKED.findall(cell.strip()) for cell in token.cells[columns]]
        for depth in range(len(stacks[0])):
            own = [
                _VALUE.fullmatch(stack[depth]) if depth < len(stack) else None for stack in stacks
            ]
            number = next((value[2] for value in own if value and value[2]), None)
            if layer.kind == "CH":  # its number is the chain's, and the link's stands last
                number = stacks[-1][depth].rpartition("->")[2] if depth < len(stacks[-1]) else None
            found[key := number or (token.line, depth)].append(token)
            for place, (feature, value) in enumerate(zip(layer.features, own, strict=True)):
                is_link = any(
                    x.startswith("ROLE_") for x in layer.features[max(0, place - 1) : place + 1]
                )
                if (
                    value
                    and value[1] not in ("*", "_", "")
                    and not is_link
                    and feature != "referenceRelation"
                ):
                    values[key][feature] = _unescaped(value[1])
    return ((own, values[key]) for key, own in found.items())


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrf]|->)", lambda found: _ESCAPES.get(found[1], found[1]), text)
