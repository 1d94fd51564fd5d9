import random

import pytest
from lxml import html as lxml_html

from learner import Page, RollerError, Value
from learner.dataset.occurrences import locator_of, occurrence_at, occurrences_of
from learner.dataset.page.locator import locate
from learner.dataset.page.text import reader_text, squeezed


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div> a\n <b>b</b>c&nbsp;d </div>", "a bc d"),
        ("<div>a<br>b<p>c</p>d</div>", "a b c d"),
        ("<div>a<script>x</script><style>y</style><!-- z -->b</div>", "ab"),
        ("<div>a<i hidden>x</i><i style='DISPLAY: none'>y</i>b</div>", "ab"),
        ("<div hidden>chosen though hidden</div>", "chosen though hidden"),
    ],
)
def test_reader_text(html, text):
    assert reader_text(Page(html).tree.css_first("div")) == text


def test_equal_quotes_are_told_apart_by_the_text_before():
    page = Page("<p>2 <b>to</b> 2 or 2</p>")
    paragraph = page.tree.css_first("p")
    assert [locate(page, paragraph, "2", before=before).span for before in ("", "2to", "2 to 2 or")] == [
        (0, 1),
        (5, 6),
        (10, 11),
    ]
    assert locate(page, paragraph.last_child, "2", before="2 or").span == (10, 11)
    with pytest.raises(RollerError, match="'3' is not in the element"):
        locate(page, paragraph, "3")


def test_a_locator_is_trusted_only_while_it_finds_its_quote():
    page = Page("<p>one</p><p>two</p>")
    locator = locate(page, page.tree.css("p")[1])
    assert locator.element(Page("<meta><p>one</p><p>two</p>")).text() == "two"
    assert locator.element(Page("<p>one</p><p>three</p>")) is None


def _markup(dice, depth):
    if not depth:
        return dice.choice(["oak ", " elm", "😀 é", "12", " ", "<br>", "<i hidden>no</i>"])
    tag = dice.choice(["div", "span", "section"])
    return f"<{tag}>{''.join(_markup(dice, dice.randrange(depth)) for _ in range(4))}</{tag}>"


@pytest.mark.parametrize("seed", range(20))
def test_any_selection_survives_the_way_to_a_place_and_back(seed):
    dice = random.Random(seed)
    page = Page(f"<body><div>{_markup(dice, 4)} end</div>")
    tree = lxml_html.document_fromstring(page.html)
    for element in page.tree.css("div, span"):
        text = reader_text(element)
        start, end = sorted(dice.choices(range(len(text) + 1), k=2))
        if quote := text[start:end].strip():
            locator = locate(page, element, quote, before=text[:start])
            assert locator.quote == quote
            assert tree.xpath(locator.xpath)[0].tag == element.tag
            place = occurrence_at(page, locator)
            assert place.text == squeezed(quote)
            assert occurrence_at(page, locator_of(page, place)) == place


PAGE = Page(
    "<base href='https://shop.example/a/'><h1>It’s  <b>Oak</b>14</h1><p>2014</p><p>ＡＢ:</p><a href='../b?c=1'>14</a>"
    '<script type="application/ld+json">{"offers": [{"price": 9.50, "by": "Zo\\u00eb &amp; Co"}]}</script>'
)


@pytest.mark.parametrize(
    ("value", "found"),
    [
        ("It’s Oak", [("It’s Oak", None)]),
        ("it's oak", [("It’s Oak", None)]),
        ("14", [("14", None), ("14", None)]),
        ("201", []),
        ("ab", [("ＡＢ", None)]),
        ("https://shop.example/b?c=1", [("../b?c=1", "href")]),
        ("9.50", [("9.50", "/offers/0/price")]),
        ("Zoë & Co", [("Zoë & Co", "/offers/0/by")]),
    ],
)
def test_where_a_value_stands(value, found):
    locators = [locator_of(PAGE, place) for place in occurrences_of(PAGE, Value(value))]
    assert [(locator.quote, locator.attribute) for locator in locators] == found


def test_half_a_character_in_embedded_json_is_replaced():
    page = Page(r'<script type="application/ld+json">{"\udc00": "Kettle \ud83d\ude00 \ud83d"}</script>')
    (place,) = occurrences_of(page, Value("Kettle"))
    whole = locate(page, page.tree.css_first("script"), attribute=place.attribute)
    assert (whole.attribute, whole.quote) == ("/\ufffd", "Kettle \U0001f600 \ufffd")
