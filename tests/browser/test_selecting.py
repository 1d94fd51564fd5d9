import re

from playwright.sync_api import expect

from tests.loopback import LoopbackSite

MEMBERS = """<main><div class=member><h2>Ann Lee</h2><p class=seat>Of <b>Dallas</b> - Elected 1993</p>
<a href=/ann class="stars Four"><img src=ann.png alt="Ann, smiling"></a></div></main>"""
BANNER = """<div style="position: fixed; inset: 0; background: #0008"><p>We use cookies</p></div>"""


def edge_of(element, words, side):
    """Where on the screen the words begin (0) or end (1), a little way inside them."""
    box = element.bounding_box()
    across = element.evaluate(
        """(element, [words, side]) => {
          const node = [...element.childNodes].find((one) => one.data?.includes(words));
          const range = new Range();
          range.setStart(node, node.data.indexOf(words) + (side ? words.length - 1 : 1));
          const whole = element.getBoundingClientRect();
          return (range.getBoundingClientRect().x - whole.x) / whole.width;
        }""",
        [words, side],
    )
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def drag(user, element, first, last):
    user.tab.mouse.move(*edge_of(element, first, 0))
    user.tab.mouse.down()
    user.tab.mouse.move(*edge_of(element, last, 1), steps=3)
    user.tab.mouse.up()


def test_a_drag_takes_whole_words_and_one_node_takes_two_slots(user):
    user.start_labelling("name, first, seat, year", MEMBERS)
    user.label("name", user.page.locator("h2"))
    user.keys("2")
    drag(user, user.page.locator("h2"), "Ann", "Ann")
    user.keys("3")
    drag(user, user.page.locator("p"), "Of", "Elected")
    user.keys("4")
    drag(user, user.page.locator("p"), "1993", "1993")
    assert user.records() == [["Ann Lee", "Ann", "Of Dallas - Elected", "1993"]]


def test_the_inspector_offers_the_link_around_an_image_and_parts_of_attributes(user):
    user.start_labelling("page, picture, stars", MEMBERS)
    user.point_at(user.page.locator("img"))
    user.tab.mouse.down(button="right")
    user.tab.mouse.up(button="right")
    user.tab.get_by_role("button", name="Take the link’s href").click()
    user.label("picture", user.page.locator("img"))
    user.keys("3", "ArrowUp", "i")
    user.press("Part of its class")
    user.tab.get_by_label("Select the part").fill("Five")
    user.keys("Enter")
    expect(user.tab.locator("#inspector textarea:invalid")).to_be_visible()
    user.tab.get_by_label("Select the part").fill("Four")
    user.keys("Enter")
    assert user.records() == [["/ann", "ann.png", "Four"]]


def test_with_nothing_selected_the_inspector_offers_the_pages_metadata(user):
    user.start_labelling("code", "<title>Members</title><meta property=member:id content=A-17>" + MEMBERS)
    user.keys("i")
    user.tab.get_by_role("button", name="Take the page’s member:id").click()
    assert user.records() == [["A-17"]]


def test_the_whole_job_without_a_mouse(user):
    user.start_labelling("name", MEMBERS, MEMBERS.replace("Ann Lee", "Bo Ray").replace("1993", "2001"))
    crumbs = user.tab.locator("#crumbs > *")
    user.keys("ArrowDown", "Enter", "ArrowUp")
    expect(crumbs).to_have_text(["body", "main", "div.member"])
    user.keys("ArrowDown", "ArrowRight", "ArrowDown", "ArrowRight")
    expect(crumbs.last).to_have_text("b")
    user.keys("ArrowLeft")
    expect(user.tab.locator("#hint")).to_have_text("Of")
    assert user.records() == [["Ann Lee"]]
    user.keys("+", *"year")
    with user.tab.expect_navigation():
        user.keys("Enter")
    user.keys("/", *"elected", "Escape", "p")
    expect(user.tab.get_by_label("Select the part")).to_be_focused()
    user.keys("Control+End", *["Shift+ArrowLeft"] * 4, "Enter")
    assert user.records() == [["Ann Lee", "1993"]]
    user.keys("?")
    expect(user.tab.get_by_role("dialog", name="Keys")).to_be_visible()
    user.keys("Escape", "d")
    expect(user.page.locator("h2")).to_have_text("Bo Ray")
    assert user.suggestions() == [["Bo Ray", "2001"]]


def test_the_breadcrumb_widens_a_label(user):
    user.start_labelling("seat", MEMBERS)
    user.click(user.page.locator("b"))
    user.press("p.seat")
    user.press("Label the selection")
    assert user.records() == [["Of Dallas - Elected 1993"]]
    user.keys("Delete")
    assert user.records() == []


def test_a_banner_is_hidden_on_every_page(user):
    user.start_labelling("name", MEMBERS + BANNER, MEMBERS.replace("Ann Lee", "Bo Ray") + BANNER)
    user.point_at(user.page.get_by_text("cookies"))
    user.keys("h")
    user.click(user.page.locator("h2"))
    assert user.records() == [["Ann Lee"]]
    user.press("Hide banners")
    expect(user.page.get_by_text("cookies")).to_be_visible()
    user.press("Hide banners")
    user.keys(".")
    expect(user.page.locator("h2")).to_have_text("Bo Ray")
    expect(user.page.get_by_text("cookies")).to_be_hidden()


def test_collapsed_content_is_revealed_or_found(user):
    html = """<style>.tab { display: none !important }</style><details><summary>More</summary><p>2 kg</p></details>
    <div class=tab><p>Steel</p></div><div hidden><p>Made in
    <i>Sweden</i></p></div>"""
    user.start_labelling("weight, material, origin", html)
    user.keys("r")
    user.label("weight", user.page.get_by_text("2 kg"))
    user.label("material", user.page.get_by_text("Steel"))
    user.keys("r")
    expect(user.page.get_by_text("Steel")).to_be_hidden()
    user.keys("3", "/", *"made in sw", "Enter")
    expect(user.tab.locator("#matches")).to_have_text("1 of 1")
    expect(user.page.get_by_text("Sweden")).to_be_visible()
    user.keys("Escape", "ArrowUp", "Enter")
    assert user.records() == [["2 kg", "Steel", "Made in Sweden"]]


def test_an_address_selects_a_node_and_a_slot(user):
    user.start_labelling("name, year", MEMBERS + "<p style='margin-top: 3000px'>1066</p>")
    node = user.page.get_by_text("1066").get_attribute("data-roller-node")
    slot = user.tab.get_by_role("button", name="year", exact=True).get_attribute("data-slot")
    user.tab.goto(f"{user.tab.url}?node={node}&slot={slot}")
    expect(user.page.get_by_text("1066")).to_be_in_viewport()
    user.keys("Enter")
    expect(user.tab.locator(".value:not(.suggested)")).to_have_text(re.compile("year 1066"))


def test_shadow_trees_and_frames_can_be_labelled(user):
    with LoopbackSite() as site:
        site.serve("/inner", "<p>$9</p>")
        script = "document.querySelector('x-card').attachShadow({mode: 'open'}).innerHTML = '<h2>Kettle</h2>'"
        address = site.serve("/", f"<x-card></x-card><iframe src=/inner></iframe><script>{script}</script>")
        user.open_project("slots")
        user.tab.get_by_label("Slot names").fill("name, price")
        user.press("Add slots")
        user.go("Pages")
        user.tab.get_by_label("Addresses, one a line").fill(address)
        user.press("Load pages")
        user.tab.get_by_role("link", name="Next: label").click()
    user.label("name", user.page.get_by_text("Kettle"))
    user.label("price", user.page.get_by_text("$9"))
    assert user.records() == [["Kettle", "$9"]]


def test_records_are_split_and_values_moved_by_keys(user):
    user.start_labelling("name, seat", MEMBERS)
    user.label("name", user.page.locator("h2"))
    user.label("seat", user.page.locator("b"))
    assert user.records() == [["Ann Lee", "Dallas"]]
    for steps, records in ((1, [["Ann Lee"], ["Dallas"]]), (2, [["Ann Lee", "Dallas"]])):
        user.keys("i")
        user.tab.locator("#inspector[open]").wait_for()
        user.keys(*["ArrowDown"] * steps, "Enter")
        assert user.records() == records
