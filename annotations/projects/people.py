"""The authors of annotations, and which heatmaps each has seen."""

import getpass
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.projects.names import clean_name, login_of
from annotations.schema import HeatmapView, Person
from annotations.store import Store
from sidu_core.errors import SiduError

MODEL_SUFFIX = " (model-labelled)"


@dataclass(frozen=True, order=True)
class Author:
    name: str
    is_model: bool = False

    def __str__(self) -> str:
        if self == MODEL_SUGGESTED:
            return "Reviewers’ confirmations"
        return self.name + (MODEL_SUFFIX if self.is_model else "")


# Plain names, so that these layers pass through every export and import.
GOLD = Author("Adjudicated gold")
# What people confirmed. Its flag keeps it apart from unprompted work in studies and agreement.
MODEL_SUGGESTED = Author("Model-suggested", is_model=True)


def person_name(name: str) -> str:
    """For someone who works in the app."""
    name = clean_name(name, "annotator")
    reserved = {login_of(str(layer)) for layer in (GOLD, MODEL_SUGGESTED)}
    if login_of(name) in reserved or name.endswith(MODEL_SUFFIX):
        raise SiduError(f"the name {name} is reserved")
    return name


def login_name() -> str:
    """Of whoever runs this process, for someone who has given no name."""
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "Annotator"


def find_person(session: Session, author: Author) -> Person | None:
    return session.scalar(select(Person).filter_by(name=author.name, is_model=author.is_model))


def ensure_person(session: Session, author: Author) -> Person:
    """People come into being with their first write, so that reading writes nothing."""
    author = Author(clean_name(author.name, "annotator"), author.is_model)
    person = find_person(session, author)
    if person is None:
        person = Person(name=author.name, is_model=author.is_model)
        session.add(person)
        session.flush()
    return person


def has_seen_heatmap(session: Session, author: Author, text_hash: str) -> bool:
    person = find_person(session, author)
    return person is not None and session.get(HeatmapView, (person.id, text_hash)) is not None


def record_heatmap_view(store: Store, author: Author, *text_hashes: str) -> None:
    with store.reading() as session:
        unseen = {x for x in text_hashes if not has_seen_heatmap(session, author, x)}
    if unseen:
        with store.writing() as session:
            person_id = ensure_person(session, author).id
            for text_hash in unseen:
                session.merge(HeatmapView(person_id=person_id, text_hash=text_hash))
