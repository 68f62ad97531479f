import pytest

from sidu_core.outline.document_title import title_of
from sidu_core.text.structure import Heading, Structure

BODY = "The parties agree on all of what follows here."


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("Exhibit 10.4\n\nEXECUTION COPY\n\nCO-BRANDING AGREEMENT", "CO-BRANDING AGREEMENT"),
        ("EXHIBIT 10.4 Supply Agreement", "Supply Agreement"),
        ("MARKETING AND\nLICENSE AGREEMENT", "MARKETING AND LICENSE AGREEMENT"),
        ("This Web Hosting Agreement is made on 1 May 2020.", "Web Hosting Agreement"),
        ("Allgemeine Geschäftsbedingungen", "Allgemeine Geschäftsbedingungen"),
        ("Confidential Treatment Requested for Portions of the Agreement", ""),
        ("the film is long , and its stars have no contract with reality .", ""),
    ],
)
def test_the_title_at_the_top(top, title):
    assert title_of(f"{top}\n\n{BODY}", Structure()) == title


def test_a_heading_is_the_title_only_above_all_others():
    text = f"Cranes\n\n{BODY}\n\nScope\n\n{BODY}"
    second = text.index("Scope")
    titles = [
        title_of(text, Structure(headings=(Heading(0, 6, 1), Heading(second, second + 5, level))))
        for level in (2, 1)
    ]
    assert titles == ["Cranes", ""]


def test_the_title_that_the_file_declares_comes_first():
    assert title_of(f"Supply Agreement\n\n{BODY}", Structure(title="Frame 2020")) == "Frame 2020"
