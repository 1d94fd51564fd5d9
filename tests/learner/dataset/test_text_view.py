import pytest

from learner.dataset.occurrences import locator_of, occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.record import Value
from learner.dataset.text_view import TextLocators, TextView

HTML = (
    '<title>Shop</title><script type=application/ld+json>{"sku": "K-7"}</script>'
    "<div id=n12345 class='item  new' onclick=go()><a href='/k?a=1&amp;b'>Tea\n <b>ket</b>tle</a><!-- x --> 1 &lt; 2"
    "<span hidden>secret</span><p>𝔘ber<!-- --> all<br>end</p></div><pre>" + "word " * 300 + "last one</pre>"
)


def test_the_view_is_cleaned_markup_with_the_attributes_asked_for():
    text = TextView(Page(HTML), [("a", "href")]).text
    assert text.startswith(
        '<html><head><title>Shop</title></head><body><div class="item new"><a><@href>/k?a=1&b</@href>Tea<b>ket</b>tle'
        '</a>1 ‹ 2<span hidden="">secret</span><p>𝔘ber all<br>end</p></div>'
    )


@pytest.mark.parametrize(
    "text", ["Shop", "K-7", "/k?a=1&b", "Tea kettle", "ettle 1 <", "2 𝔘ber all", "all end", "secret", "last one"]
)
def test_a_text_locator_and_a_tree_locator_name_the_same_text(text):
    page = Page(HTML)
    tree = locator_of(page, occurrences_of(page, Value(text))[0])
    locators = TextLocators(page)
    found = locators.of(tree)
    assert locators.text(found) == text

    view = TextView(page, [found.shown] if found.shown else [])
    at = view.value(found.offset, found.offset + found.length, tree.attribute).source
    assert locate(page, at.node, at.quote, before=at.before, attribute=at.attribute) == tree


def test_a_stale_tree_locator_has_no_text_locator():
    page = Page(HTML)
    assert TextLocators(Page("<p>other")).of(locator_of(page, occurrences_of(page, Value("Shop"))[0])) is None
