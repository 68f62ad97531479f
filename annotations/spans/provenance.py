"""Record where each span of the gold layer comes from."""

from collections.abc import Sequence
from typing import Literal

from sidu_core.models.card import Record


class Source(Record):
    """Someone's span, as it was when a reviewer took it up."""

    annotator: str
    model_labelled: bool = False
    start: int
    end: int


class Provenance(Record):
    how: Literal["accepted", "merged", "edited", "marked", "model-suggested"]
    by: str  # the reviewer
    sources: tuple[Source, ...] = ()

    @property
    def is_model_suggested(self) -> bool:
        return self.how == "model-suggested" or any(x.model_labelled for x in self.sources)

    def __str__(self) -> str:
        if not self.sources:
            verb = "confirmed" if self.is_model_suggested else "marked"
            return f"{verb} by {self.by}"
        names = " and ".join(dict.fromkeys(source.annotator for source in self.sources))
        return f"{self.how} from {names} by {self.by}" + (
            ", model-suggested" if self.is_model_suggested else ""
        )


def trace(
    start: int, end: int, sources: Sequence[Source], by: str, *, is_relabelled: bool
) -> Provenance:
    """How is read off the ranges, and not taken on the browser's word."""
    if not sources:
        return Provenance(how="marked", by=by)
    starts, ends = [x.start for x in sources], [x.end for x in sources]
    joined = {(min(starts), max(ends)), (max(starts), min(ends))}
    if is_relabelled or (start, end) not in joined:
        return Provenance(how="edited", by=by, sources=tuple(sources))
    return Provenance(
        how="merged" if len(joined) > 1 else "accepted", by=by, sources=tuple(sources)
    )
