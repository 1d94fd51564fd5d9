import pytest

from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.utilities.browser.layout import measure
from learner.utilities.html.snapshot import Resource
from tests.learner.learners.paper import examples as ex


def test_the_country_codes_as_chromium_lays_them_out():
    rule = ex.learnt(ex.country_site(Page))
    assert rule.classifier.context
    countries = [("Kenya", "254"), ("Cuba", "53"), ("Chad", "235")]
    unseen = ex.country_html(countries, ex.COUNTRIES[:1], legal_first=True)
    assert ex.extracted(rule, unseen) == ex.as_extracted(ex.country_records(countries))


def test_a_value_that_only_a_style_sheet_sets_apart():
    def page(words, bold):
        style = f"<style>p:nth-of-type({bold + 1}) {{ font-weight: bold }}</style>"
        return style + "".join(f"<p>{word}</p>" for word in words)

    rule = ex.learnt(ex.dataset(*((page("abcd", bold), [{"answer": "abcd"[bold]}]) for bold in range(4))))
    assert rule.needs_browser
    assert ex.extracted(rule, page("uvwxyz", 4)) == [{"answer": ["y"]}]


def test_a_page_without_the_style_sheets_that_the_examples_had_is_refused():
    url = "https://shop.example/"

    def styled(bold):
        html = "<link rel=stylesheet href=site.css>" + "".join(f"<p>{word}</p>" for word in "abcd")
        sheet = f"body {{ margin: 0 }} p:nth-of-type({bold + 1}) {{ font-weight: bold }}"
        return Page(
            html, url, rendering=measure(html, {url + "site.css": Resource("text/css", sheet.encode())}, url=url)
        )

    pages = [styled(bold) for bold in range(4)]
    rule = ex.learnt(ex.dataset(*((page, [{"answer": word}]) for page, word in zip(pages, "abcd", strict=True))))
    assert ex.extracted(rule, pages[2]) == [{"answer": ["c"]}]
    with pytest.raises(RollerError, match="lacks its style sheets"):
        rule.extract(Page(pages[2].html, url))
