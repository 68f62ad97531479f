"""What a reader of a model's results must know about it."""

from collections.abc import Iterable

from sidu_workbench.models.library import Library
from sidu_workbench.models.tables import NOT_CALIBRATED
from sidu_workbench.phrases import count


def model_caveats(
    library: Library, name: str, text_hash: str, rationales: Iterable[tuple[int, int]] = ()
) -> list[str]:
    made = library.made(name)
    if made is None:
        return []
    found = [NOT_CALIBRATED] * (made.card.kind == "described")
    role = made.learnt_from.role_of(text_hash)
    if role == "train":
        learnt = made.learnt_from.count_spans(text_hash, rationales)
        spans = f" and from {count(learnt, 'rationale')} of this label" if learnt else ""
        found.append(f"This model learnt from this document{spans}, which flatters it here.")
    elif role == "val":
        found.append(
            "This document helped to choose the model's settings, which flatters it a little here."
        )
    return found
