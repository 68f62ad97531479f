"""Tell a document's real title from what programs and templates leave in its place."""

import re
import unicodedata

_LONGEST = 400
_OPENING = 5000  # characters of the text in which its title would stand
_PLACEHOLDER = re.compile(
    r"microsoft (?:word|powerpoint|excel) - .*|[a-z]:\\.*|(?:https?|file)://.*"
    r"|.*\.(?:docx?|dotx?|rtf|odt|pdf|txt|md|html?|xml|tex|dvi|e?ps|indd|qxd|wpd|fm|xlsx?|pptx?)"
    r"|\S+\.[a-z]{2,4}|\S*_\S*"
    r"|\W*(?:untitled(?: document)?|no title|unbenannt|ohne titel|(?:document )?title|titel"
    r"|(?:new )?do[ck]ument|slide|folie|page|seite|scan|draft|entwurf|home|index"
    r"|(?:table of )?contents|inhalt(?:sverzeichnis)?|introduction|einleitung|confidential)[\W\d]*",
    re.I,
)
_PHRASE_BREAK = re.compile(r"[,:;|()\[\]–—]| - ")
_SITE = re.compile(r" [|–—·-] (?!.* [|–—·-] ).*")


def stated_title(declared: str) -> str:
    """A title that its author typed for this very text, or "" if it is a placeholder."""
    printable = "".join(filter(str.isprintable, " ".join(declared.split())))
    title = unicodedata.normalize("NFC", printable).strip()
    is_real = len(title) <= _LONGEST and any(map(str.isalpha, title))
    return title if is_real and not _PLACEHOLDER.fullmatch(title) else ""


def confirmed_title(declared: str, text: str) -> str:
    """A title from a file's properties, or "" unless each phrase of it opens the text too.

    Properties outlive the text that they were written for when a file serves as a template.
    """
    opening, title = _words(text[:_OPENING]), stated_title(declared)
    for candidate in (title, stated_title(_SITE.sub("", title))):  # as in "Terms | Acme"
        if all(_words(phrase) in opening for phrase in _PHRASE_BREAK.split(candidate)):
            return candidate
    return ""


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
