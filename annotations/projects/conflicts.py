"""Save the fields that someone edited, but never over a change that they have not seen."""

from collections.abc import Mapping
from typing import Any

from sidu_core.errors import SiduError


class ConflictError(SiduError):
    def __init__(self, stored: dict[str, Any]) -> None:
        super().__init__("it was changed in another tab or by someone else")
        self.stored = stored  # what the disputed fields hold now


def edited_fields(
    seen: Mapping[str, Any], wanted: Mapping[str, Any], stored: Mapping[str, Any]
) -> dict[str, Any]:
    """What to write for someone who saw one state and wants another, given what is stored now."""
    edits = {x: value for x, value in wanted.items() if value not in (seen[x], stored[x])}
    if disputed := {x: stored[x] for x in edits if stored[x] != seen[x]}:
        raise ConflictError(disputed)
    return edits
