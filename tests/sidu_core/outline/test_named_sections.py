import pytest

from sidu_core.outline.named_sections import in_named_sections
from sidu_core.text.segments import sentences

BODY = {
    "Background": "The claimant says that he is a refugee from the north.",
    "Determination": "The panel finds that he is not one of them.",
    "Analysis": "The determination of identity came first in this case.",
}


def found_in(text, *names):
    ranges = sentences(text)
    flags = in_named_sections(text, ranges, names)
    inside = " ".join(text[start:end] for start, end in ranges[flags])
    return [title for title, sentence in BODY.items() if sentence in inside]


@pytest.mark.parametrize("heading", ["{upper}", "{title}", "{number}. {title}", "## {title}"])
def test_a_section_is_found_however_its_heading_is_set(heading):
    text = "\n\n".join(
        f"{heading.format(upper=title.upper(), title=title, number=number)}\n\n{sentence}"
        for number, (title, sentence) in enumerate(BODY.items(), 1)
    )
    assert found_in(text, "DETERMINATION") == ["Determination"]
    assert found_in(text, "analysis", "Background") == ["Background", "Analysis"]


@pytest.mark.parametrize("names", [(), ("Order",), ("(",)])
def test_a_text_without_such_a_section_counts_as_a_whole(names):
    assert found_in(" ".join(BODY.values()), *names) == list(BODY)
