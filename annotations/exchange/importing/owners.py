"""Name the annotators of files that differ only in their folder's or their own name."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from annotations.exchange.records import SPLIT_NAMES, UNNAMED_AUTHOR, DocumentRecord
from annotations.projects.people import Author

_Path = tuple[str, ...]


class Owners:
    """Where several files annotate one document and name nobody, each is someone else's."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._files: dict[object, set[_Path]] = defaultdict(set)

    def note(self, record: DocumentRecord, document: object) -> None:
        if not record.file or all(x.name != UNNAMED_AUTHOR.name for x in record.authors):
            return
        (files := self._files[document]).add(_parts(record.file))
        for alternatives in map(set, zip(*files, strict=False)):
            if len(alternatives) > 1 and not alternatives <= SPLIT_NAMES.keys():
                self.names |= alternatives
                return

    def credited(self, record: DocumentRecord) -> DocumentRecord:
        owner = next((part for part in _parts(record.file) if part in self.names), None)
        return record if owner is None else recredited(record, naming_as(owner))


def naming_as(name: str, *, is_model: bool = False) -> Callable[[Author], Author]:
    def credit(author: Author) -> Author:
        own = name if author.name == UNNAMED_AUTHOR.name else author.name
        return Author(own, author.is_model or is_model)

    return credit


def recredited(record: DocumentRecord, credit: Callable[[Author], Author]) -> DocumentRecord:
    return replace(
        record,
        labels={credit(author): names for author, names in record.labels.items()},
        work={credit(author): state for author, state in record.work.items()},
        spans=[replace(span, author=credit(span.author)) for span in record.spans],
    )


def _parts(file: str) -> _Path:
    """Without the suffixes of an archive and of the file itself."""
    *folders, last = PurePosixPath(file).parts or [""]
    return (*(folder.removesuffix(".zip") for folder in folders), PurePosixPath(last).stem)
