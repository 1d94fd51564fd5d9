"""Takes the manual's pictures, by following the tutorial: python -m docs.screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import Page as Tab

from benchmarks.studio import running_app

IMAGES = Path(__file__).with_name("images")


def shoot(tab: Tab, name: str) -> None:
    tab.mouse.move(0, 0)
    tab.locator(".toast").evaluate_all("(all) => all.forEach((one) => one.remove())")
    tab.screenshot(path=IMAGES / f"{name}.png", caret="hide")


def settle(tab: Tab) -> None:
    for selector in ("#stage[data-ready]", "#studio[data-learning=false]", "#next-page[data-advised]"):
        tab.wait_for_selector(selector)


def press(tab: Tab, name: str) -> None:
    tab.get_by_role("button", name=name, exact=True).click()


def go(tab: Tab, *names: str) -> None:
    for name in names:
        with tab.expect_navigation():
            tab.locator(".bars").get_by_role("link", name=name, exact=True).click()


def follow_tutorial(tab: Tab) -> None:
    shoot(tab, "start")
    press(tab, "Try the demo shop")
    settle(tab)
    shoot(tab, "studio")

    tab.locator(".slot-button[data-name=weight]").click()
    box = tab.frame_locator("iframe").get_by_text("100 g").first.bounding_box()
    assert box
    tab.mouse.move(box["x"] + 1, box["y"] + box["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.mouse.up()
    settle(tab)
    shoot(tab, "correcting")

    press(tab, "Get all records")
    tab.get_by_role("link", name="Download CSV").wait_for()
    shoot(tab, "data")

    go(tab, "Label")
    settle(tab)
    with tab.expect_navigation():
        tab.keyboard.press("d")
    settle(tab)
    go(tab, "Scores")
    tab.get_by_text("Rule 2, learnt").wait_for()
    shoot(tab, "scores")


def tour_demo_project(tab: Tab) -> None:
    tab.locator(".logo").click()
    tab.get_by_role("link", name="Demo: a tea shop").click()
    for _ in range(2):
        with tab.expect_navigation():
            press(tab, "Get all records")
        tab.get_by_role("link", name="Download CSV").wait_for()
    go(tab, "Runs")
    shoot(tab, "runs")
    go(tab, "Rule", "Compare learners")
    press(tab, "Run the comparison")
    tab.locator("#verdict").wait_for(timeout=600_000)
    shoot(tab, "compare")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, running_app(Path(data)) as tab:
        follow_tutorial(tab)
        tour_demo_project(tab)
