"""Choose a sentence encoder that reads the language of a project's documents and labels."""

from collections.abc import Callable, Sequence

from annotations.projects.documents import get_text
from annotations.projects.projects import LabelInfo
from annotations.store import Store
from sidu_core.errors import DownloadError
from sidu_core.readers.pdf.languages import other_language
from sidu_core.training.presets import DEFAULT_ENCODER, MULTILINGUAL_ENCODERS

_TEXTS_SAMPLED = 40
_CHARACTERS_SAMPLED = 3000
_FOREIGN_SHARE_IGNORED = 0.1


def choose_encoder(
    store: Store,
    text_hashes: Sequence[str],
    labels: Sequence[LabelInfo],
    fetch: Callable[[str], None],
) -> str:
    """`fetch` downloads an encoder that is missing."""
    sample = sorted(text_hashes)[:_TEXTS_SAMPLED]
    foreign = sum(_is_foreign(_middle(get_text(store, text_hash))) for text_hash in sample)
    described = " ".join(f"{label.description} {label.examples}" for label in labels)
    if foreign <= _FOREIGN_SHARE_IGNORED * len(sample) and not _is_foreign(described):
        return DEFAULT_ENCODER
    best, older = MULTILINGUAL_ENCODERS
    try:
        fetch(best)
    except DownloadError:
        return older
    return best


def _middle(text: str) -> str:
    """A cover page has more names and numbers than sentences."""
    first = max(0, (len(text) - _CHARACTERS_SAMPLED) // 2)
    return text[first : first + _CHARACTERS_SAMPLED]


def _is_foreign(text: str) -> bool:
    return other_language(text, ["eng"]) is not None
