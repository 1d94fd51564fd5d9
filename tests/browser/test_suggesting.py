import re

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings

ADVERT = "<li class=advert><h2><a href=/ad>Win</a></h2><b class=price>$0</b></li>"


def shelf(*names, price="<b class=price>${}</b>", more=""):
    items = (f"<li><h2><a href=/{name}>{name}</a></h2>{price.format(len(name))}</li>" for name in names)
    return f"<h1>Shop</h1><ul class=shelf>{''.join(items)}{more}</ul><a href=/2>Next</a> <button>Fetch</button>"


KITCHEN, STUDY = shelf("Pot", "Whisk", "Kettle", "Ladle set"), shelf("Lamp", "Bookend")


def teach(user, *pages):
    """One record and part of a second."""
    user.start_labelling("name, price", *pages)
    user.label("price", user.page.get_by_text("$3"))
    user.label("name", user.page.get_by_text("Pot"), user.page.get_by_text("Whisk"))
    assert user.records() == [["Pot", "$3"], ["Whisk"]]


def test_suggestions_are_accepted_singly_by_slot_and_by_page(user):
    teach(user, KITCHEN, STUDY)
    assert user.suggestions() == [["$5"], ["Kettle", "$6"], ["Ladle set", "$9"]]
    expect(user.tab.locator(".box.suggestion")).to_have_count(5)
    expect(user.tab.locator(".box.suggestion").first).to_have_css("outline-style", re.compile("dashed|dotted"))
    expect(user.tab.locator(".box.label").first).to_have_css("outline-style", "solid")
    user.keys("n", "a")
    assert user.suggestions() == [["Kettle", "$6"], ["Ladle set", "$9"]]
    user.keys("1", "s")
    assert user.suggestions() == [["$6"], ["$9"]]
    user.press("Accept $6")
    assert user.suggestions() == [["$9"]]
    user.keys("d")
    expect(user.page.get_by_text("Lamp")).to_be_visible()
    expect(user.tab.locator(".page-list .state").first).to_have_attribute("data-state", "complete")
    assert (user.suggestions(), user.records()) == ([["Lamp", "$4"], ["Bookend", "$7"]], [])


def test_a_page_is_not_accepted_while_its_suggestions_are_out_of_date(user):
    teach(user, KITCHEN, STUDY)
    user.tab.route("**/suggestions", lambda route: route.fulfill(status=204))
    with user.in_a_hurry():
        user.click(user.page.get_by_text("Kettle"))
        user.keys("d")
    expect(user.tab.locator("#notices")).to_contain_text("still being updated")
    user.tab.unroute("**/suggestions")
    assert user.suggestions() == [["$5"], ["$6"], ["Ladle set", "$9"]]


def test_a_rejection_teaches_the_rule_and_can_be_taken_back(user):
    teach(user, shelf("Pot", "Whisk", more=ADVERT), shelf("Lamp", "Bookend", more=ADVERT))
    user.point_at(user.page.get_by_text("Win"))
    user.keys("x")
    expect(user.tab.locator(".box.rejected")).to_have_count(1)
    user.press("Take back rejecting Win")
    assert user.suggestions() == [["$5"], ["Win", "$0"]]
    user.press("Not a record")
    assert user.suggestions() == [["$5"]]
    user.keys(".")
    expect(user.page.get_by_text("Lamp")).to_be_visible()
    assert user.suggestions() == [["Lamp", "$4"], ["Bookend", "$7"]]


def test_a_slot_is_absent_and_a_page_has_no_records(user):
    teach(user, KITCHEN)
    user.keys("2", "m")
    assert user.suggestions() == [["Kettle"], ["Ladle set"]]
    expect(user.tab.get_by_role("button", name="Absent here")).to_have_attribute("aria-pressed", "true")
    user.keys("0")
    expect(user.tab.get_by_text("marked this page as having no records")).to_be_visible()
    user.tab.reload()
    user.keys("Control+z", "Control+z", "Control+Shift+z")
    assert user.records() == [["Pot"], ["Whisk"]]


def test_the_page_where_a_slot_goes_missing_comes_next(user):
    teach(user, KITCHEN, STUDY, shelf("Rake", "Hose", price=""))
    expect(user.tab.locator("#next-reason")).to_have_text("Nothing found for price")
    user.keys("g")
    expect(user.page.get_by_text("Rake")).to_be_visible()


def test_a_fresh_list_has_its_columns_proposed(user):
    user.start_labelling("", KITCHEN, STUDY)
    expect(user.tab.locator("#proposal")).to_contain_text("a list of 4 records")
    user.tab.locator(".column", has_text="Pot · Whisk").get_by_role("combobox").fill("product")
    user.tab.locator(".column", has_text="/Pot").get_by_role("checkbox").uncheck()
    expect(user.tab.locator(".box.proposed")).to_have_count(8)
    with user.tab.expect_navigation():
        user.keys("a")
    assert user.records() == [["Pot", "$3"], ["Whisk", "$5"], ["Kettle", "$6"], ["Ladle set", "$9"]]
    expect(user.tab.locator(".slot-button .clipped")).to_have_text(["product", "price"])


def test_links_are_taught_from_a_proposal_or_by_a_click(user):
    teach(user, KITCHEN)
    user.keys("l")
    following, details, more = (
        user.tab.get_by_role("group", name=name) for name in ("Next page", "Details", "Load more")
    )
    expect(details).to_contain_text("Proposed: 4 links")
    following.get_by_role("button", name="Use").click()
    more.get_by_role("button", name="Pick").click()
    user.click(user.page.get_by_text("Fetch"))
    expect(more).to_contain_text("Taught: “Fetch”")
    user.tab.goto(f"{user.tab.url}?links")
    expect(following).to_contain_text("Taught: “Next”")
    following.get_by_role("button", name="Forget").click()
    expect(following).to_contain_text("Proposed: “Next”")


def test_axe_finds_nothing_serious(user):
    user.start_labelling("aaa, bbb", shelf("Pot", "Whisk", "Kettle", more=ADVERT), "<dl><dt>Another<dd>layout</dl>")
    user.tab.locator("#proposal").wait_for()
    assert serious_findings(user.tab) == []
    user.label("aaa", user.page.get_by_text("Pot"), user.page.get_by_text("Whisk"))
    user.point_at(user.page.get_by_text("Win"))
    user.keys("x", "2", "m")
    assert user.suggestions()
    assert serious_findings(user.tab) == []
    for key, shown in (("l", "#links"), ("p", "#inspector textarea"), ("?", "#keys")):
        user.keys("Escape", "ArrowDown", key)
        user.tab.locator(shown).wait_for()
        assert serious_findings(user.tab) == []
