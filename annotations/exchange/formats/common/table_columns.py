"""Work out which column of a table holds the text, the labels, the spans and so on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, TypeAlias

from annotations.exchange.formats.common.label_studio_values import is_flat_export
from sidu_core.errors import SiduError

Roles: TypeAlias = Mapping[str, tuple[str, ...]]  # the columns that play each role


class Role(NamedTuple):
    title: str
    usual_names: str  # the likeliest first


ROLES = {
    "text": Role("Text", "text content body review sentence document contract inhalt volltext"),
    "name": Role("Name", "name filename file title titel docid documentid document citation id"),
    "labels": Role("Labels", "labels label class classes category sentiment klasse kategorie"),
    "split": Role("Split", "split subset partition"),
    "annotator": Role(
        "Annotator",
        "annotator annotatorid annotatedby labeller labeler coder rater worker workerid",
    ),
    "model-labelled": Role("Model-labelled", "modellabelled modellabeled"),
    "quotes": Role("Evidence as quotes", "quote quotes evidence rationale rationales zitat beleg"),
    "offsets": Role("Evidence as ranges", "spans offsets ranges"),
    "start": Role("Evidence's start", "start startoffset evidencestart spanstart begin"),
    "end": Role("Evidence's end", "end endoffset evidenceend spanend"),
    "evidence-label": Role("Evidence's label", "evidencelabel spanlabel"),
    "note": Role("Note on the evidence", "note"),
}
SEVERAL_COLUMNS = ("labels", "quotes")
_LISTED = 12
_REGIONS = re.compile(r"""\s*\[\s*\{.*?["']start(?:_offset)?["']\s*:""", re.S)
_RANGES = re.compile(
    rf"""{_REGIONS.pattern}|\s*(?:\[\s*[\[(]\s*["']?-?\d|\d+\s*[-–:]\s*\d+\s*(?:$|[;,|]))""", re.S
)
_CHOICES = re.compile(r'\[?\{"(?:choices|taxonomy)":')
_WHOLE_NUMBER = re.compile(r"\s*\d+(?:[.,]0+)?\s*")


@dataclass(frozen=True)
class TableChoice:
    roles: Roles = field(default_factory=dict)  # one that is absent is guessed
    has_header: bool = True
    is_left_out: bool = False


@dataclass(frozen=True)
class TableSeen:
    """For a column picker."""

    title: str
    header: tuple[str, ...]
    first_rows: list[list[str]]
    roles: Roles


def plain(name: str) -> str:
    return re.sub(r" \(column \d+\)$|[\W_]", "", name.casefold())


def usual_names(*roles: str) -> set[str]:
    return {name for role in roles for name in ROLES[role].usual_names.split()}


def parse_roles(assignments: Sequence[str]) -> Roles:
    """From `ROLE=NAME`. Without a name, no column plays that role."""
    roles: dict[str, tuple[str, ...]] = {}
    for assignment in assignments:
        role, equals, name = map(str.strip, assignment.partition("="))
        if not equals or role not in ROLES:
            raise SiduError(
                f"write the column {assignment} as ROLE=NAME; the roles are {', '.join(ROLES)}"
            )
        roles[role] = (*roles.get(role, ()), *filter(None, [name]))
    return roles


def assign_roles(header: Sequence[str], rows: Sequence[Sequence[str]], chosen: Roles) -> Roles:
    cells = {name: [x for row in rows if (x := row[i]).strip()] for i, name in enumerate(header)}
    roles = {role: tuple(_find(header, name) for name in names) for role, names in chosen.items()}
    free = {name: own for name, own in cells.items() if own and name not in sum(roles.values(), ())}
    if is_flat_export(header):
        roles = _label_studios_roles(free, roles) | roles
        free = {name: own for name, own in free.items() if name not in sum(roles.values(), ())}
    for role in (role for role in ROLES if role not in roles):
        names = ROLES[role].usual_names.split()
        named = [column for usual in names for column in free if plain(column) == usual]
        if role == "text":
            named = _text_column(named, free)
        elif role in ("start", "end"):  # or they are dates
            named = [
                x
                for x in named
                if 2 * sum(map(bool, map(_WHOLE_NUMBER.fullmatch, free[x]))) > len(free[x])
            ]
        elif role == "split":
            named = [x for x in named if len(set(free[x])) <= _LISTED]
        if len(twins := [x for x in named if plain(x) == plain(named[0])]) > 1:
            raise SiduError(f"{len(twins)} columns are named {twins[0]}; choose one as the {role}")
        if named:
            own = [cell for cell in free[named[0]] if cell.strip() != "[]"]
            holds_ranges = bool(own) and all(map(_RANGES.match, own))
            is_offsets = holds_ranges and (role == "quotes" or (role == "labels" and "[" in own[0]))
            roles.setdefault("offsets" if is_offsets else role, (named[0],))
            del free[named[0]]
    return {role: roles[role] for role in ROLES if roles.get(role)}


def _label_studios_roles(
    free: Mapping[str, list[str]], chosen: Roles
) -> dict[str, tuple[str, ...]]:
    """Its columns are named by the project's author, so their cells have to tell."""
    regions = [name for name, own in free.items() if all(map(_REGIONS.match, own))]
    choices = [
        name
        for name, own in free.items()
        if name not in regions and (is_choice_name(name) or any(map(_CHOICES.match, own)))
    ]
    found = {"offsets": tuple(regions[:1]), "labels": tuple(choices)}
    return {role: names for role, names in found.items() if names and role not in chosen}


def is_choice_name(name: str) -> bool:
    """Whether a field of Label Studio's export is named like one that holds labels."""
    return plain(name) in usual_names("labels") | {"choice", "choices"}


def check_roles(header: Sequence[str], roles: Roles) -> None:
    if "text" not in roles:
        raise SiduError(f"choose the column that holds the text; it has {_listed(header)}")
    if ("start" in roles) != ("end" in roles):
        raise SiduError(
            "the evidence needs a column of whole numbers for its start and one for its end"
        )
    for role, columns in roles.items():
        if len(columns) > 1 and role not in SEVERAL_COLUMNS:
            raise SiduError(f"only one column can be the {role}")


def _text_column(named: list[str], free: Mapping[str, list[str]]) -> list[str]:
    lengths = {name: fmean(map(len, cells)) for name, cells in free.items()}
    if named and plain(named[0]) == "text":
        return named
    longest = sorted(lengths, key=lengths.__getitem__, reverse=True)
    # A column named `document` may hold only names.
    candidates = [x for x in longest if x in named or "text" in plain(x)[:40]]
    if (
        candidates
        and len(candidates[0].split()) <= 3
        and 2 * lengths[candidates[0]] > lengths[longest[0]]
    ):
        return candidates
    first, second = [*(lengths[name] for name in longest), 0.0, 0.0][:2]
    stands_out = first >= max(40, 3 * second) and len(longest[0].split()) <= 3
    return longest[:1] if stands_out else []


def _find(header: Sequence[str], name: str) -> str:
    if name in header:
        return name
    alike = [column for column in header if plain(column) == plain(name)]
    if len(alike) == 1:
        return alike[0]
    if name.isdecimal() and 1 <= int(name) <= len(header):
        return header[int(name) - 1]
    raise SiduError(f"it has no column {name}; it has {_listed(header)}")


def _listed(header: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in header[:_LISTED]) + (
        ", …" if len(header) > _LISTED else ""
    )
