"""Takes the tutorial's pictures, by following it: python -m docs.screenshots"""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Page as Tab

from benchmarks.studio import running_app

IMAGES = Path(__file__).with_name("images")


def shoot(tab: Tab, name: str) -> None:
    tab.mouse.move(0, 0)
    tab.screenshot(path=IMAGES / f"{name}.png", caret="hide")


def settle(tab: Tab) -> None:
    for selector in ("#stage[data-ready]", "#studio[data-learning=false]", "#next-page[data-advised]"):
        tab.wait_for_selector(selector)


def accept(tab: Tab) -> None:
    with tab.expect_navigation():
        tab.keyboard.press("d")
    settle(tab)


def saved_copy(tab: Tab) -> str:
    """The open page as a browser saves it, to stand for the reader's own site."""
    studio = tab.url
    tab.goto(tab.locator("iframe").evaluate("(frame) => frame.src"))
    saved: str = tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"]
    tab.goto(studio)
    settle(tab)
    return re.sub(r"http://[\d.:]+/[\w/]+/resources", "https://wrenandkettle.example/files", saved.replace("=\r\n", ""))


def follow_tutorial(tab: Tab) -> None:
    def go(name: str) -> None:
        tab.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()

    def open_page(name: str) -> None:
        with tab.expect_navigation():
            tab.locator(".page-list a", has_text=name).click()
        settle(tab)

    tab.get_by_role("link", name="Demo: a tea shop").click()
    go("Label")
    open_page("Herbal teas")
    shoot(tab, "studio")
    saved = saved_copy(tab)
    accept(tab)

    open_page("Herbal teas")
    tab.get_by_label("New slot").fill("weight")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    settle(tab)
    box = tab.frame_locator("iframe").get_by_text("100 g").first.bounding_box()
    assert box
    tab.mouse.move(box["x"] + 1, box["y"] + box["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.mouse.up()
    settle(tab)
    shoot(tab, "tutorial-slot")
    accept(tab)
    while (unchecked := tab.locator(".page-list a:has([data-state=recheck]) small")).count():
        open_page(unchecked.first.inner_text())
        accept(tab)

    tab.locator("#learn").click()
    tab.get_by_role("link", name="See the results").click()
    tab.wait_for_load_state()
    shoot(tab, "tutorial-results")

    tab.locator(".logo").click()
    tab.get_by_label("Name", exact=True).fill("Teas")
    tab.get_by_role("button", name="Create project").click()
    go("Pages")
    tab.locator("[name=files]").set_input_files({"name": "herbal.mhtml", "mimeType": "", "buffer": saved.encode()})
    tab.get_by_role("link", name="Next: label").wait_for()
    tab.get_by_role("button", name="Dismiss").click()
    tab.get_by_role("link", name="Next: label").click()
    tab.wait_for_selector(".box.proposed")
    shoot(tab, "tutorial-columns")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, running_app(Path(data)) as tab:
        follow_tutorial(tab)
