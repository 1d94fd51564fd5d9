"""A newcomer's way from the first screen to a file, on the demo shop."""

import csv

from playwright.sync_api import expect

from annotator.services.demo_shop import teas


def test_from_an_address_to_a_file_with_one_correction(user):
    tab = user.tab
    tab.goto("/")
    tab.get_by_label("Address of a page with records").fill("http://wrenandkettle.example")
    user.press("Find records")
    assert len(user.suggestions()) == 9
    expect(tab.locator("#followed")).to_have_text("Next page · Details · Total")

    user.label("weight", user.page.locator(".origin").first)
    assert user.records() == [[teas()[0].origin]]
    user.press("Edit")
    tab.get_by_label("Name of the slot").fill("grown")
    with tab.expect_navigation():
        user.press("Rename")
    user.settle()
    user.press("Get all records")

    rows = list(csv.DictReader(user.download("Download CSV").decode("utf-8-sig").splitlines()))
    assert [(row["title"], row["grown"], row["about"], row["review.author"], row["review.text"]) for row in rows] == [
        (tea.name, tea.origin, tea.about, *review) for tea in teas() for review in tea.reviews or [("", "")]
    ]
    expect(tab.locator("#data")).to_contain_text("Unconfirmed")
