"""How often a passage is cited by its own number, in contracts, ordinances and decisions.

    python -m benchmarks.citations [--split val] [--show]

It reads the corpora from `SIDU_DATA`. The truth comes from strict patterns in this file, which
share no code with the outline. `--show` lists what is not cited exactly. Tune with `--split
train` or `val` only.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from annotations.exchange.importing.record_sources import path_source
from annotations.exchange.records import DocumentRecord, Remarks
from benchmarks.texts import DATA
from sidu_core.outline.document_title import title_of
from sidu_core.outline.outline import Outline
from sidu_core.text.structure import Structure

VERDICTS = ("exact", "coarser", "not cited", "another number")
# A number and a title, with nothing between them and the clause but a full stop or a line's end.
HEADING_BEFORE = re.compile(
    r"(?:^|\n|[.:;] |  )\s*(?:(?:Section|SECTION|Article|ARTICLE)\s+)?"
    r"(?P<number>\d{1,2}(?:\.\d{1,2})*)(?:\.\s*|[^\S\n]+)"
    r"(?P<title>[A-Z][A-Za-z'’/&,;-]+(?: +[A-Za-z'’/&,;-]+){0,7})(?:\s*[.:]\s+|[^\S\n]*\n\s*)\Z"
)
SPACES = r"\W+"
SENTENCE_WORDS = re.compile(r"\b(?:shall|will|is|are|may|means|agrees?)\b")


class Probe(NamedTuple):
    document: str
    context: str
    truth: str
    citation: str
    verdict: str


def records_of(name: str) -> list[DocumentRecord]:
    return list(path_source(DATA / name)(Remarks()))


def contract_probes(contracts: list[DocumentRecord]) -> Iterator[Probe]:
    """CUAD's clauses that start directly under a numbered heading."""
    for contract in contracts:
        text, outline = contract.text, Outline(contract.text, contract.structure)
        for start, end in sorted({x.start: x.end for x in contract.spans}.items()):
            heading = HEADING_BEFORE.search(text[max(0, start - 160) : start])
            if heading and not SENTENCE_WORDS.search(heading["title"]) and text[start].isupper():
                citation = outline.citation(start, end)
                verdict = judge_number(heading["number"], citation)
                context = text[max(0, start - 100) : start + 30]
                yield Probe(contract.name, context, heading["number"], citation, verdict)


def judge_number(truth: str, citation: str) -> str:
    """`Section 5(2)` is exact for the heading `2.`, and `Section 5` is coarser for `5.2`."""
    numbers = re.sub(r" \(.*| to .*", "", citation)
    cited = re.findall(r"(?<=[ (])\d+(?:\.\d+)*", numbers)
    if not re.search(r"\b(?:Section|Article|Clause|Paragraph|item|§) ?\w", numbers):
        return "not cited"
    own = truth.removesuffix(".0")
    if own in (number.removesuffix(".0") for number in cited[-1:]):
        return "exact"
    return "coarser" if cited and own.startswith(f"{cited[-1]}.") else "another number"


def ordinance_probes(*, numbers: bool) -> Iterator[Probe]:
    """Each Absatz, or each Nummer within one, as the Markdown source lays it out."""
    for path in sorted((DATA / "german-ordinances").glob("*.md")):
        [record] = records_of(f"german-ordinances/{path.name}")
        text, outline, place = record.text, Outline(record.text, record.structure), 0
        for truth, words in provisions_in(path.read_text()):
            found = re.compile(rf"{words[0]}\W+({SPACES.join(words[1:])})").search(text, place)
            assert found, (path.name, truth, words)
            place = found.end()
            if (" Nr. " in truth) == numbers:
                citation = outline.citation(*found.span(1))
                yield Probe(path.name, found[0], truth, citation, judge_wording(truth, citation))


def provisions_in(source: str) -> Iterator[tuple[str, list[str]]]:
    section = absatz = ""
    for block in re.split(r"\n\s*\n", source):
        if heading := re.match(r"\s*#+ (§ \d+[a-z]?\b)?", block):
            section, absatz = heading[1] or "", ""
        elif section and (opening := re.match(r"\s*\((\d+[a-z]?)\) ", block)):
            absatz = f"{section} Abs. {opening[1]}"
            yield absatz, re.findall(r"\w+", block)[:6]
        elif absatz and (opening := re.match(r"\n*(\d+[a-z]?)\. +\S", block)):
            yield f"{absatz} Nr. {opening[1]}", re.findall(r"\w+", block)[:4]


def decision_probes() -> Iterator[Probe]:
    """The whole first line of each paragraph whose number is one more than the last one's."""
    for decision in json.loads((DATA / "refugee-decisions/2020_en.json").read_bytes()):
        text, expected = decision["unofficial_text"], 1
        outline = Outline(text, Structure())
        for line in re.finditer(r"^\[(\d+)\]\s*(.+)", text, re.M):
            if int(line[1]) == expected:
                truth, citation = f"para {expected}", outline.citation(*line.span(2))
                verdict = judge_wording(truth, citation)
                yield Probe(decision["citation"], line[0][:60], truth, citation, verdict)
                expected += 1


def judge_wording(truth: str, citation: str) -> str:
    numbers = citation.partition(" (")[0]
    if numbers == truth:
        return "exact"
    if not re.match("§|para", numbers):
        return "not cited"
    return "coarser" if truth.startswith(f"{numbers} ") else "another number"


def print_probes(title: str, probes: list[Probe], *, show: bool) -> None:
    verdicts = Counter(probe.verdict for probe in probes)
    shares = " | ".join(f"{verdicts[x] / len(probes):.1%} ({verdicts[x]})" for x in VERDICTS)
    print(f"| {title} | {len(probes):,} | {shares} |")
    for probe in probes if show else ():
        if probe.verdict != "exact":
            print(f"    {probe.verdict}: {probe.truth} as {probe.citation!r}", end=" ")
            print(f"in {probe.document[:40]}: {probe.context!r}")


def print_titles(contracts: list[DocumentRecord], *, show: bool) -> None:
    """A title is right if it holds a name that CUAD's experts marked, or that name holds it."""
    verdicts = Counter()
    for contract in contracts:
        spans = [x for x in contract.spans if x.label == "Document Name"]
        names = [letters(contract.text[x.start : x.end]) for x in spans]
        title = letters(title_of(contract.text, contract.structure))
        is_right = any(x in title or (title in x and 2 * len(title) > len(x)) for x in names)
        verdicts["none" if not title else "right" if is_right else "wrong"] += 1
        if show and not (title and is_right):
            print(f"    {title!r} for {names} in {contract.name[:40]}")
    print(f"\nTitles of {len(contracts)} contracts: {dict(verdicts.most_common())}")


def letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["train", "val", "test"], help="of the contracts")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    contracts = [x for x in records_of("cuad.zip") if arguments.split in (None, x.split)]
    print(f"| Passages | Count | {' | '.join(VERDICTS).capitalize()} |\n{'|---' * 6}|")
    for title, probes in {
        f"Clauses of {len(contracts)} contracts": contract_probes(contracts),
        "Absätze of the ordinances": ordinance_probes(numbers=False),
        "Nummern within them": ordinance_probes(numbers=True),
        "Paragraphs of the refugee decisions": decision_probes(),
    }.items():
        print_probes(title, list(probes), show=arguments.show)
    print_titles(contracts, show=arguments.show)


if __name__ == "__main__":
    main()
