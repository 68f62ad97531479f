"""Name the languages that OCR reads, and notice a page that is written in another."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

_FEWEST_WORDS = 15
_LEAST_CERTAINTY = 0.8
_WORD = re.compile(r"[^\W\d_]{2,}")


class Language(NamedTuple):
    name: str
    code: str  # Tesseract's
    script: str = "Latin"  # as Tesseract names it


# By their codes in ISO 639-1.
_LANGUAGES = {
    "ar": Language("Arabic", "ara", "Arabic"),
    "bg": Language("Bulgarian", "bul", "Cyrillic"),
    "ca": Language("Catalan", "cat"),
    "cs": Language("Czech", "ces"),
    "da": Language("Danish", "dan"),
    "de": Language("German", "deu"),
    "el": Language("Greek", "ell", "Greek"),
    "en": Language("English", "eng"),
    "es": Language("Spanish", "spa"),
    "et": Language("Estonian", "est"),
    "fi": Language("Finnish", "fin"),
    "fr": Language("French", "fra"),
    "ga": Language("Irish", "gle"),
    "he": Language("Hebrew", "heb", "Hebrew"),
    "hi": Language("Hindi", "hin", "Devanagari"),
    "hr": Language("Croatian", "hrv"),
    "hu": Language("Hungarian", "hun"),
    "id": Language("Indonesian", "ind"),
    "is": Language("Icelandic", "isl"),
    "it": Language("Italian", "ita"),
    "ja": Language("Japanese", "jpn", "Japanese"),
    "ko": Language("Korean", "kor", "Korean"),
    "lt": Language("Lithuanian", "lit"),
    "lv": Language("Latvian", "lav"),
    "mt": Language("Maltese", "mlt"),
    "nl": Language("Dutch", "nld"),
    "no": Language("Norwegian", "nor"),
    "pl": Language("Polish", "pol"),
    "pt": Language("Portuguese", "por"),
    "ro": Language("Romanian", "ron"),
    "ru": Language("Russian", "rus", "Cyrillic"),
    "sk": Language("Slovak", "slk"),
    "sl": Language("Slovenian", "slv"),
    "sq": Language("Albanian", "sqi"),
    "sv": Language("Swedish", "swe"),
    "th": Language("Thai", "tha", "Thai"),
    "tr": Language("Turkish", "tur"),
    "uk": Language("Ukrainian", "ukr", "Cyrillic"),
    "vi": Language("Vietnamese", "vie"),
    "zh": Language("Chinese", "chi_sim", "Han"),
}
_BY_CODE = {language.code: language for language in _LANGUAGES.values()}
_NO_LANGUAGE = "zxx"  # numbers, code and the like


def named(codes: Sequence[str]) -> str:
    """As in "English and German"."""
    *others, last = (_BY_CODE[code].name if code in _BY_CODE else code for code in codes)
    return f"{', '.join(others)} and {last}" if others else last


def other_language(text: str, codes: Sequence[str]) -> Language | None:
    """The language of a text, if it is plainly none of those in which it was read."""
    words = _WORD.findall(text)
    if len(words) < _FEWEST_WORDS or not _BY_CODE.keys() >= set(codes):
        return None
    ranked = dict(_identifier().rank(" ".join(words).lower()))
    expected = [key for key, one in _LANGUAGES.items() if one.code in codes] + [_NO_LANGUAGE]
    if sum(ranked[key] for key in expected) > 1 - _LEAST_CERTAINTY:
        return None
    best = max(_LANGUAGES, key=ranked.__getitem__)
    return _LANGUAGES[best] if ranked[best] > 0.4 else None


def is_other_script(script: str, codes: Sequence[str]) -> bool:
    if not _BY_CODE.keys() >= set(codes):
        return False
    return script not in {"Latin", "Fraktur", *(_BY_CODE[code].script for code in codes)}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # only scans need its model

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([*_LANGUAGES, _NO_LANGUAGE])
    return identifier
