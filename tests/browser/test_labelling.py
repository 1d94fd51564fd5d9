import json

import pytest
from playwright.sync_api import expect

from tests.loopback import LoopbackSite
from tests.running_app import eventually

FILMS = """<style>h2 { width: fit-content }</style>
<div><h2>🎬 Long Goodbye <span>(<a>1973</a>)</span></h2><a href=/1 title="Robert Altman">Robert A…</a></div>
<div><h2>Stalker <span>(<a>1979</a>)</span></h2><a href=/2 title="Andrei Tarkovsky">Andrei T…</a></div>
<p style="margin-top: 1500px">The end</p>"""


@pytest.fixture
def films(user):
    user.start_labelling("title, year, director", FILMS)
    return user.page


def test_a_click_takes_the_text_beside_a_span_and_another_takes_it_off(user, films):
    user.click(films.locator("h2").first, across=0.3)
    user.tab.keyboard.press("2")
    user.click(films.get_by_text("1973"))
    assert user.records() == [["🎬 Long Goodbye", "1973"]]
    user.tab.reload()
    drawn = eventually(user.tab.locator(".box.label").first.bounding_box)
    heading = films.locator("h2").first.bounding_box()
    assert drawn["x"] == pytest.approx(heading["x"], abs=1)
    assert drawn["x"] + drawn["width"] < films.locator("span").first.bounding_box()["x"]
    user.click(films.locator("h2").first, across=0.3)
    assert user.records() == [["1973"]]
    user.tab.keyboard.press("Control+z")
    assert user.records() == [["🎬 Long Goodbye", "1973"]]


def test_an_attribute_once_taken_is_taken_again_and_records_can_be_joined(user, films):
    user.label("director", films.get_by_text("Robert"))
    user.press("More for Robert A…")
    user.tab.get_by_role("button", name="Take its title").click()
    assert user.records() == [["Robert Altman"]]
    user.click(films.get_by_text("Andrei"))
    assert user.records() == [["Robert Altman"], ["Andrei Tarkovsky"]]
    user.press("Join to previous")
    assert user.records() == [["Robert Altman", "Andrei Tarkovsky"]]


def test_the_wheel_scrolls_the_page(user, films):
    user.point_at(films.locator("h2").first)
    user.tab.mouse.wheel(0, 3000)
    expect(films.get_by_text("The end")).to_be_in_viewport()


def test_a_failed_save_is_shown_and_made_later(user, films):
    user.tab.route("**/save", lambda route: route.abort())
    with user.in_a_hurry():
        user.label("year", films.get_by_text("1973"), films.get_by_text("1979"))
    expect(user.tab.locator("#saving")).to_contain_text("Not saved")
    user.tab.unroute("**/save")
    assert user.records() == [["1973"], ["1979"]]


def test_a_second_tab_overwrites_nothing(user, films):
    other = user.in_another_tab()
    user.label("year", films.get_by_text("1973"))
    assert user.records() == [["1973"]]
    other.label("year", other.page.get_by_text("1979"))
    expect(other.tab.locator("#notices")).to_contain_text("changed in another tab")
    assert other.records() == [["1973"], ["1979"]]
    user.click(films.get_by_text("1973"))
    expect(user.tab.locator("#notices")).to_contain_text("your last change was not made")
    assert user.records() == [["1973"], ["1979"]]


def test_a_slot_is_renamed_deleted_and_restored_with_its_labels(user, films):
    user.label("year", films.get_by_text("1973"))
    user.go("Slots")
    user.tab.get_by_label("Name of year").fill("title")
    user.tab.keyboard.press("Enter")
    expect(user.tab.get_by_role("alert")).to_contain_text("already a slot called “title”")
    user.tab.get_by_label("Name of year").fill("released")
    user.tab.keyboard.press("Tab")
    user.press("Delete released")
    user.press("Delete")
    user.press("Restore released")
    user.go("Label")
    expect(user.tab.locator(".value:not(.suggested)")).to_contain_text("released 1973")


def test_a_stored_page_runs_nothing_and_asks_for_nothing(user):
    with LoopbackSite() as site:
        user.start_labelling(
            "name",
            f"<p>Still</p><script>document.querySelector('p').remove()</script><img src={site.url}/a.png>"
            f"<link rel=stylesheet href={site.url}/b.css><meta http-equiv=refresh content='0;{site.url}'>",
        )
        expect(user.page.get_by_text("Still")).to_be_visible()
        expect(user.tab.locator("iframe")).to_have_attribute("sandbox", "allow-same-origin")
        user.tab.goto(user.tab.locator("iframe").evaluate("frame => frame.src"), wait_until="networkidle")
        expect(user.tab.get_by_text("Still")).to_be_visible()
        assert site.connections == 0


def test_json_in_a_script_is_labelled_in_a_tree(user):
    teas = [{"name": f"Tea {n}", "tags": ["dry", f"lot {n}"], "offer": {"price": n + 0.5}} for n in range(11)]
    user.start_labelling(
        "name, price", f"<p>Loading</p><script>window.__STATE__ = {json.dumps({'teas': teas})}</script>"
    )
    user.press("Embedded data")
    for slot, value in ("name", "Tea 10"), ("price", "2.5"), ("name", "Tea 2"), ("price", "10.5"):
        user.settle()
        user.press(slot)
        user.tab.locator("#data").get_by_role("button", name=value, exact=True).click()
    assert user.records() == [["Tea 2", "2.5"], ["Tea 10", "10.5"]]
    assert user.suggestions() == [[f"Tea {n}", f"{n}.5"] for n in range(10) if n != 2]
    expect(user.tab.locator("#data .suggestion")).to_have_count(18)
