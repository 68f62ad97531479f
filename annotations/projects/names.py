"""The one rule for the names of projects, labels, documents and people."""

import unicodedata

from sidu_core.errors import SiduError

MAX_NAME_LENGTH = 500
_OPENING_LENGTH = 50


def clean_name(name: str, kind: str) -> str:
    cleaned = unicodedata.normalize("NFC", name).strip()
    if not cleaned:
        raise SiduError(f"the {kind}'s name is empty")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise SiduError(f"the {kind}'s name is longer than {MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise SiduError(
            f"the {kind}'s name {cleaned!r} has a line break or a character that is not text"
        )
    return cleaned


def document_name(given: str, text: str) -> str:
    """The given name, or else the text's first words, which stay the same from import to import."""
    if given.strip():
        return clean_name(given, "document")
    opening = " ".join("".join(c if c.isprintable() else " " for c in text.lstrip()[:200]).split())
    if len(opening) > _OPENING_LENGTH:
        return f"{opening[:_OPENING_LENGTH].rsplit(' ', 1)[0]} …"
    return opening or "Untitled"


def login_of(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
