"""The one rule for the names of projects, labels, documents and people."""

import unicodedata

from sidu_core.errors import SiduError

MAX_NAME_LENGTH = 500


def clean_name(name: str, kind: str) -> str:
    cleaned = unicodedata.normalize("NFC", name).strip()
    if not cleaned:
        raise SiduError(f"the {kind}'s name is empty")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise SiduError(f"the {kind}'s name is longer than {MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise SiduError(f"the {kind}'s name {cleaned!r} has a line break or a control character")
    return cleaned
