"""The screens at a phone's width."""

from playwright.sync_api import expect

from tests.browser.user import TABS

TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"
SQUEEZED = """[...document.querySelectorAll(".tabs a, h1, h2, p")]
  .filter((one) => one.checkVisibility() && !one.matches(".unseen"))
  .filter((one) => one.offsetWidth < Math.min(100, 3 * one.innerText.length)).map((one) => one.innerText)"""


def test_every_screen_fits_and_the_studio_asks_for_room(user):
    tab = user.tab
    user.open_demo("results")
    user.press("Learn")
    tab.locator("#scores").wait_for()
    urls = []
    for name in TABS:
        user.go(name)
        urls += tab.locator(".bars a[href]").evaluate_all("(links) => links.map((link) => link.href)")
    tab.set_viewport_size({"width": 390, "height": 800})
    for url in dict.fromkeys(urls):
        tab.goto(url)
        assert (url, tab.evaluate(TOO_WIDE), tab.evaluate(SQUEEZED)) == (url, False, [])
    user.go("Label")
    expect(tab.get_by_role("heading", name="This screen needs more room")).to_be_visible()
