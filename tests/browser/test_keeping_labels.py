"""No label goes, and no page is completed, without the user seeing it."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings

QUOTES = "".join(
    f"<div><p>Said by <b>{author}</b></p><p>Tags: <a>{first}</a> <a>{second}</a></p></div>"
    for author, first, second in (("Ann", "love", "life"), ("Bo", "tea", "time"))
)
GROUPED = [["Ann", "love", "life"], ["Bo", "tea", "time"]]


def item(name, price=""):
    return f"<main><h1>{name}</h1><p><b class=price>{price}</b></p></main>"


def label_quotes(user):
    user.start_labelling("author, tag", QUOTES)
    user.label("author", *(user.page.get_by_text(name) for name in ("Ann", "Bo")))
    user.label("tag", *(user.page.get_by_text(tag) for tag in ("love", "life", "tea", "time")))
    assert user.records() == GROUPED


def two_tabs(user):
    user.start_labelling("author, tag", QUOTES)
    return user.in_another_tab()


def test_records_keep_their_shape_while_a_slot_is_deleted(user):
    label_quotes(user)
    user.keys("c")
    user.go("Slots")
    user.press("Delete author")
    user.press("Delete")
    user.tab.locator("#deleted").wait_for()
    user.go("Label")
    user.label("tag", user.page.get_by_text("tea"))
    assert user.records() == [["love", "life"], ["time"]]
    user.click(user.page.get_by_text("tea"))
    assert user.records() == [["love", "life"], ["tea", "time"]]
    user.go("Slots")
    user.press("Restore author")
    user.tab.get_by_label("Name of author").wait_for()
    user.go("Label")
    assert user.records() == GROUPED
    expect(user.tab.locator("#completion")).to_have_attribute("data-state", "complete")


def test_labels_that_go_at_one_stroke_are_named_and_can_be_brought_back(user):
    label_quotes(user)
    notices = user.tab.locator("#notices")
    for keys, said in ((["0"], "Removed 6 labels: author (2), tag (4)."), (["2", "m"], "Removed 4 labels of tag.")):
        user.keys(*keys)
        expect(notices).to_contain_text(said)
        assert serious_findings(user.tab) == []
        notices.get_by_role("button", name="Undo").click()
        assert user.records() == GROUPED
        expect(notices).not_to_contain_text("Removed")
    user.keys("m")
    expect(notices.get_by_role("button", name="Undo")).to_be_visible()
    user.keys("c")
    expect(notices.get_by_role("button", name="Undo")).to_have_count(0)


def test_completing_a_page_asks_about_slots_that_the_other_pages_have(user):
    tab, question = user.tab, user.tab.get_by_role("alertdialog")
    user.start_labelling("name, price", item("Pot", "$3"), item("Mug", "$4"), item("Jug"))
    user.label("name", user.page.get_by_text("Pot"))
    user.label("price", user.page.get_by_text("$3"))
    user.keys("c", ".")
    expect(user.page.get_by_text("Mug")).to_be_visible()
    with user.on_a_slow_line("**/save"):
        user.label("name", user.page.get_by_text("Mug"))
        user.keys("c", ".")
    expect(question).to_contain_text("no label for “price”")
    assert serious_findings(tab) == []
    user.press("Keep labelling")
    assert user.records() == [["Mug"]]
    expect(tab.locator("#completion")).to_have_attribute("data-state", "started")
    with user.on_a_slow_line("**/save"):
        user.click(user.page.get_by_text("$4"))
        user.keys("c", ".")
    expect(user.page.get_by_text("Jug")).to_be_visible()
    assert user.suggestions() == [["Jug"]]
    user.keys("d")
    user.press("Mark it complete")
    expect(tab.locator(".page-list .state[data-state=complete]")).to_have_count(3)
    assert user.records() == [["Jug"]]


def test_a_tab_undoes_only_its_own_changes(user):
    other = two_tabs(user)
    user.label("author", user.page.get_by_text("Ann"))
    assert user.records() == [["Ann"]]
    other.label("author", other.page.get_by_text("Bo"))
    assert other.records() == [["Ann"], ["Bo"]]
    for _ in range(2):
        user.keys("Control+z")
        assert user.records() == [["Ann"], ["Bo"]]
    expect(user.tab.locator("#notices")).to_contain_text("not made in this tab")
    for key in ("Control+z", "Control+z", "Control+Shift+z", "Control+z"):
        other.keys(key)
        assert other.records() == ([["Ann"]] if key == "Control+z" else [["Ann"], ["Bo"]])
    user.tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(user.tab.locator(".value:not(.suggested)")).to_have_count(1)
    user.keys("Control+Shift+z")
    assert user.records() == [["Ann"]]
    user.keys("Control+z")
    assert user.records() == []


def test_a_tab_follows_the_slots_that_another_changes(user):
    other, buttons = two_tabs(user), user.tab.locator(".slot-button .clipped")
    other.tab.get_by_label("New slot").fill("topic")
    with other.tab.expect_navigation():
        other.press("Add slot")
    other.label("topic", other.page.get_by_text("love"))
    assert other.records() == [["love"]]
    user.label("author", user.page.get_by_text("Ann"))
    assert user.records() == [["Ann", "love"]]
    expect(buttons).to_have_text(["author", "tag", "topic"])
    user.keys("3")
    user.click(user.page.get_by_text("life"))
    assert user.records() == [["Ann", "love", "life"]]

    other.go("Slots")
    other.press("Delete topic")
    other.press("Delete")
    other.tab.locator("#deleted").wait_for()
    user.click(user.page.get_by_text("Bo"))
    expect(buttons).to_have_text(["author", "tag"])
    expect(user.tab.locator("#notices")).to_contain_text("“topic” was deleted")
    user.click(user.page.get_by_text("Bo"))
    expect(user.tab.locator("#notices")).to_contain_text("Choose a slot first")
    assert user.records() == [["Ann"]]


def test_a_tab_that_lacks_a_new_slot_does_not_go_on_as_if_the_page_were_done(user):
    user.start_labelling("name", item("Pot", "$3"), item("Mug", "$4"))
    user.label("name", user.page.get_by_text("Pot"))
    other = user.in_another_tab()
    other.tab.get_by_label("New slot").fill("price")
    with other.tab.expect_navigation():
        other.press("Add slot")
    user.keys("d")
    expect(user.tab.locator("#completion")).to_contain_text("New since you marked this page complete: price.")
    user.label("price", user.page.get_by_text("$3"))
    assert user.records() == [["Pot", "$3"]]
