import numpy as np
import pytest

from learner.dataset.page.document import Page
from learner.features.paper.catalogue import feature, feature_names, relation
from learner.features.paper.content import CONTENT
from learner.features.paper.vectors import Link, Nodes, TooManyVectors, Vectors
from learner.features.paper.view import PageView
from learner.utilities.html.snapshot import Rendering

SAMPLE = "12 red apples and THE BIG OLD Tree, 3.5 kg"
TABLE_4 = {
    "beginsWithNumber": {"3.5 kg": True, "kg 3": False, "": False},
    "beginsWithParenthesis": {"(a)": True, "a (b)": False},
    "beginsWithPunctuation": {"- a": True, "$3": False},
    "countOfAlphaNum": {SAMPLE: 10},
    "countOfBlanks": {SAMPLE: 9, "a \n  b": 1, "": 0},
    "countOfCapitals": {SAMPLE: 10, "Élan": 1},
    "countOfDigits": {SAMPLE: 4},
    "countOfIntegers": {SAMPLE: 1},
    "countOfLetters": {SAMPLE: 27},
    "countOfLowercaseBigrams": {SAMPLE: 2, "a": 0},
    "countOfLowercaseTokens": {SAMPLE: 4},
    "countOfLowercaseTrigrams": {SAMPLE: 1, "a b": 0},
    "countOfTokens": {SAMPLE: 11, "a <b>b</b> <i hidden>c</i><script>d</script>": 2, "": 0},
    "countOfTrigrams": {SAMPLE: 9, "a": 0},
    "countOfUppercaseBigrams": {SAMPLE: 2},
    "countOfUppercaseTokens": {SAMPLE: 3},
    "countOfUppercaseTrigrams": {SAMPLE: 1},
    "endsWithNumber": {"kg 3": True, "3 kg": False, "": False},
    "endsWithParenthesis": {"a (b)": True, "(a) b": False},
    "endsWithPunctuation": {"Price:": True, "Price": False},
    "firstBigram": {"Price: 3": "Price :", "a": None},
    "firstToken": {"Price: 3": "Price", "": None},
    "hasBlanks": {"a b": True, " a ": False},
    "hasBracketedAlphaNum": {"a (B 52)": True, "a (?)": False, "a (": False},
    "hasBracketedNumber": {"Up (2009)": True, "Up (film)": False},
    "hasCurrencySymbol": {"from 3 €": True, "3": False},
    "hasQuestionMark": {"Why? So": True, "So": False},
    "isAlphaNum": {"B 52": True, "B-52": False},
    "isBlank": {" <br> ": True, "a": False},
    "isCapitalised": {"Oak chair": True, "oak Chair": False},
    "isCurrency": {"$1,299.00": True, "3,50 €": True, "<b>$</b>9": True, "3": False},
    "isDate": {"2015-03-01": True, "1 March 2015": True, "Mon, Mar 1st, 2015": True, "March": False, "1.5": False},
    "isEmail": {"a.b@shop.example": True, "@shop": False},
    "isISBN": {"978-3-16-148410-0": True, "080442957X": True, "12345": False},
    "isLowerCase": {"a 3": True, "A a": False},
    "isNumber": {"-3.5": True, "3 kg": False},
    "isPhone": {"+34 (95) 555-0100": True, "34": False},
    "isUppercase": {"B 52": True, "Bb": False},
    "isURL": {"https://shop.example/a": True, "shop": False},
    "isYear": {"1999": True, "3999": False},
    "lastBigram": {"a b c": "b c", "a": None},
    "lastToken": {"a b c": "c", "": None},
}


def test_the_catalogue_is_table_4():
    assert CONTENT.keys() == TABLE_4.keys()


@pytest.mark.parametrize("name", TABLE_4)
def test_a_feature_of_the_text(name):
    for text, wanted in TABLE_4[name].items():
        view = PageView(Page(f"<div>why (1) so (</div><p>{text}</p><div>b) and 4?</div>"))
        assert feature(name).values(view)[view.outline.tags.index("p")] == wanted, text


@pytest.mark.parametrize("html", ["", "a", "<p>a b</p>"])
def test_every_feature_has_a_value_for_each_node_of_a_bare_page(html):
    view = PageView(Page(html, rendering=Rendering(("x",), ())))
    for name in feature_names([view]):
        assert len(feature(name).values(view)) == view.size


def test_markup_and_rendering():
    rows = (None, None, (0, "black"), (8, "red"))
    view = PageView(Page("<p class=' a  b' data-k>Hi</p>", rendering=Rendering(("x", "color"), rows)))
    wanted = {
        "tag": ["body", "p", "#text"],
        "@class": [None, "a b", None],
        "@data-k": [None, "", None],
        "depth": [1, 2, 3],
        "index": [1, 0, 0],
        "x-pos": [0, 8, 8],
        "color": ["black", "red", "red"],
    }
    assert {name: list(feature(name).values(view))[2:] for name in wanted} == wanted
    assert set(wanted) <= set(feature_names([view]))
    assert "color" not in feature_names([view, PageView(Page(""))])


LETTERS = PageView(Page("<p><a></a><b><s></s><u></u></b><i></i><q></q></p>"))


@pytest.mark.parametrize(
    ("name", "of_b", "of_html"),
    [
        ("parent", "p", ""),
        ("ancestor", "p body html", ""),
        ("children", "s u", "head body"),
        ("leftSibling", "a", ""),
        ("rightSibling", "i", ""),
        ("firstSibling", "a", "html"),
        ("lastSibling", "q", "html"),
    ],
)
def test_a_relation(name, of_b, of_html):
    tags = LETTERS.outline.tags
    for tag, wanted in (("b", of_b), ("html", of_html)):
        assert [tags[node] for node in relation(name).neighbours(LETTERS, tags.index(tag))] == wanted.split()


def test_a_node_has_a_vector_for_each_neighbour_and_nulls_for_none():
    nodes, tags = Nodes([PageView(Page("")), LETTERS]), LETTERS.outline.tags
    vectors = Vectors(nodes, (np.array([tags.index("a"), tags.index("b")]) + nodes.offsets[1],))
    vectors = vectors.expanded(Link("children", 0), 99).expanded(Link("rightSibling", 1), 99)
    columns = [nodes.column("tag").values[vectors.codes(variable, "tag")] for variable in range(3)]
    assert list(zip(*columns, strict=True)) == [("a", None, None), ("b", "s", "u"), ("b", "u", None)]
    with pytest.raises(TooManyVectors):
        vectors.expanded(Link("ancestor", 0), 5)
