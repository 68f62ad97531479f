import numpy as np
from selectolax.lexbor import LexborHTMLParser

from sidu_core import explain, load_classifier
from sidu_core.painting import Painter
from sidu_core.text.ranges import as_ranges
from sidu_core.text.segments import words


def test_shades_and_underlines_worked_out_by_hand():
    text, scores = "aa bb <c dd", np.array([2.0, 2.0, 0.0, -1.0, np.nan])
    painter = Painter(text, words(text), scores, as_ranges([(3, 7)]))
    assert painter.html() == (
        "<b class=f8>aa </b><u><b class=f8>bb</b></u><u> &lt;</u>"
        "<b class=a4>c</b> <b class=n>dd</b>"
    )
    assert painter.html(7, 9) == "<b class=a4>c</b> "


def test_a_notebook_shows_the_whole_text_as_text(tiny):
    text = "The music is <script>good</script> & costs $5 😀.\nI left early."
    page = LexborHTMLParser(explain(load_classifier(tiny()), text, "ig")._repr_html_())
    assert page.css_first("p[dir]").text() == text
    assert (page.css("script"), bool(page.css("p[dir] :is(.f8, .a8)"))) == ([], True)
