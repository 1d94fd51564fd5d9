"""Records, scores, the rule in words and its versions."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.running_app import eventually

FAIRS = [
    "<h1>Fairs</h1><ul>"
    + "".join(f"<li><b>Fair {n}</b> on <time>0{n % 9 + 1}/11/2021</time>" for n in range(start, start + count))
    for start, count in ((1, 2), (3, 2), (5, 60))
]


@pytest.fixture
def demo(user):
    user.open_demo("results")
    user.press("Learn")
    expect(user.tab.locator("#scores")).to_be_visible()
    return user.tab


def test_a_condition_lights_up_what_it_matches(user, demo):
    expect(demo.locator("#scores").get_by_role("img", name="with 1 page")).to_have_count(7)
    assert serious_findings(demo) == []
    user.go("Rule")
    demo.locator(".stage[data-ready]").wait_for()
    name, page = demo.locator(".explanation", has=demo.locator("h2", has_text="name")), demo.frame_locator("iframe")
    name.get_by_text("node.tag = a").first.hover()
    expect(demo.locator("#match-count")).to_contain_text(f"{page.locator('a').count()} nodes")
    name.locator(".clause > p").first.focus()
    expect(demo.locator(".box")).to_have_count(6)
    assert eventually(demo.locator(".box").first.bounding_box) == pytest.approx(
        page.locator(".tea-name a").first.bounding_box(), abs=2
    )
    assert serious_findings(demo) == []
    demo.get_by_label("Page", exact=True).select_option(label="/green/")
    expect(page.locator("h1")).to_contain_text("Green")
    demo.get_by_role("link", name="On “detail” pages").click()
    demo.wait_for_url("**template=1*")
    demo.get_by_role("heading", name="review.author").hover()
    expect(demo.locator("#match-count")).to_contain_text("2 values")


def test_from_a_doubtful_date_to_an_earlier_version(user):
    tab = user.tab
    user.start_labelling("name, day", *FAIRS)
    for slot, selector in (("name", "b"), ("day", "time")):
        user.label(slot, user.page.locator(selector).nth(0), user.page.locator(selector).nth(1))
    assert len(user.records()) == 2
    user.go("Slots")
    with tab.expect_response("**/slots/"):
        tab.get_by_label("Type of day").select_option("date")
    user.go("Scores")  # which learns
    tab.get_by_label("How does this site write dates").select_option("en_GB")
    user.press("Read them this way")
    expect(tab.locator("#locale-question")).to_have_count(0)

    user.go("Rule")
    user.press("Ways to learn")
    tab.get_by_label("Learner", exact=True).select_option("roller-paper")
    expect(tab.get_by_label("Scorer")).to_be_visible()
    assert serious_findings(tab) == []
    tab.get_by_label("Learner", exact=True).select_option("nlr")
    expect(tab.get_by_label("Scorer")).to_be_hidden()
    user.press("Learn with these")
    expect(tab.locator(".heading")).to_contain_text("Learnt by “nlr”")

    tab.get_by_role("link", name="Versions").click()
    expect(tab.locator("tbody tr")).to_have_count(3)
    assert serious_findings(tab) == []
    tab.get_by_label("From rule", exact=True).select_option("1")
    tab.get_by_label("To rule").select_option("2")
    user.press("Show the difference")
    expect(tab.get_by_role("row", name="changed Fair 1 day")).to_contain_text("02/11/2021 2021-11-02")
    assert serious_findings(tab) == []
    tab.get_by_role("link", name="All versions").click()
    user.press("Make live: rule 1")
    expect(tab.get_by_role("rowheader", name="Rule 1")).to_contain_text("Live")
    user.go("Scores")
    expect(tab.locator("#locale-question")).to_be_visible()


def test_a_mistake_leads_to_its_page(user):
    tab = user.tab
    user.start_labelling("name", "<p>Shop<h1>Pot</h1><h2>Red</h2>", "<p>Shop<h1>Pan</h1><h2>Blue</h2>")
    for text in ("Pot", "Blue"):
        expect(user.page.get_by_text(text)).to_be_visible()
        user.label("name", user.page.get_by_text(text))
        tab.locator("#complete").click()
        user.settle()
        tab.get_by_role("link", name="1.html").click()
    user.go("Scores")
    tab.locator("#mistakes summary").click()
    expect(tab.locator("#mistakes").get_by_role("row", name="1.html")).to_contain_text("Blue")
    assert serious_findings(tab) == []
    tab.locator("#mistakes").get_by_role("link", name="0.html").click()
    expect(user.page.locator("h1")).to_have_text("Pot")


def test_the_accessibility_check_can_fail(user):
    user.tab.goto("/account/")
    user.tab.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert {name for name, _ in serious_findings(user.tab)} == {"button-name"}
    user.tab.evaluate("document.querySelector('h1').style.color = '#222'")
    assert {name for name, _ in serious_findings(user.tab)} == {"button-name", "color-contrast"}  # in the dark alone
