"""What has been said about one label, by people and by an entailment model."""

from dataclasses import dataclass
from typing import NamedTuple

_FEWEST_TELLING_HINTS = 12


class Place(NamedTuple):
    text_hash: str
    start: int
    end: int


class Answer(NamedTuple):
    """A verdict on a passage, or a span that someone marked."""

    place: Place
    is_yes: bool
    guess: float | None = None  # the model's log-odds of a yes, before it learnt from this
    is_span: bool = False


class Hint(NamedTuple):
    """An entailment model's judgement. It is model-labelled, and never counts as an answer."""

    place: Place
    probability: float


@dataclass(frozen=True)
class Lessons:
    answers: tuple[Answer, ...] = ()  # the oldest first; where two overlap, the later one holds
    elsewhere: tuple[Place, ...] = ()  # evidence for a class that excludes this one
    applies: frozenset[str] = frozenset()  # texts that have the label
    lacks: frozenset[str] = frozenset()
    # Texts that someone labelled as a whole. Unlike answers, the model did not choose them.
    labelled: frozenset[str] = frozenset()
    hints: tuple[Hint, ...] = ()
    is_statement: bool = True  # the hints are about one; no passage ever entails a question

    @property
    def seems_absent(self) -> bool:
        """Whether the entailment model has refused all of the label's best passages."""
        is_telling = self.is_statement and len(self.hints) >= _FEWEST_TELLING_HINTS
        return is_telling and all(hint.probability < 0.5 for hint in self.hints)

    @property
    def yes_count(self) -> int:
        return sum(answer.is_yes for answer in self.answers)

    @property
    def count(self) -> int:
        """Of the things that people have said: on passages, and on texts without such a passage."""
        answered = {answer.place.text_hash for answer in self.answers if answer.is_yes}
        return len(self.answers) + len(self.applies - answered) + len(self.lacks)

    @property
    def texts(self) -> set[str]:
        """Those about which people have said something."""
        places = (*(answer.place for answer in self.answers), *self.elsewhere)
        return {*(place.text_hash for place in places), *self.applies, *self.lacks}
