"""A feed's life, in a real server with its workers."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import shop
from tests.browser.accessibility import serious_findings
from tests.changing_shop import ChangingShop
from tests.running_app import eventually

SET_UP = """
import runpy, sys
from roller_site.startup import set_up
set_up()
from annotator import first_start
from annotator.services import projects
runpy.run_path(sys.argv[1])["teach"](projects.create_project(first_start.owner(), "Goods"), sys.argv[2])
"""


@pytest.fixture
def site(app):
    with ChangingShop() as site:
        command = [sys.executable, "-c", SET_UP, str(Path(__file__).parents[1] / "shop_project.py"), site.url]
        subprocess.run(command, env=os.environ | {"ROLLER_DATA": str(app.data)}, check=True, timeout=120)
        yield site


def check_a_sample(user):
    """The one list that the rule did not learn from comes first."""
    tab, figures = user.tab, user.tab.get_by_role("group", name="Scores on the site")
    tab.goto(tab.url.partition("/runs/")[0] + "/check/")
    user.press("Check 5 pages")
    tab.locator(".box").first.wait_for()
    tab.keyboard.press("n")
    tab.get_by_role("heading", name="What is wrong or missing?").wait_for()
    box = eventually(tab.locator(".box[data-tag=price]").first.bounding_box)
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.locator("summary")).to_have_text("Missing values: 1")
    assert serious_findings(tab) == []
    user.press("Save")
    expect(figures.get_by_role("row", name="price")).to_have_text(re.compile("(0.94 18 of 19 exact.*){2}", re.DOTALL))
    user.press("Yes")
    expect(figures.get_by_role("row", name="maker")).to_contain_text("1.00 1 of 1 0.05–1.00")


def test_a_killed_run_a_change_a_breakage_and_a_repair(app, site, user):
    tab = user.tab
    current = tab.get_by_role("region", name="Current data")
    tab.goto("/")
    tab.get_by_role("link", name="Goods").click()
    user.go("Runs")
    tab.get_by_role("link", name="Set the source").click()
    expect(tab.get_by_label("Start pages")).to_have_value(f"{site.url}/list/1")
    tab.get_by_label("code").check()
    user.press("Save the key")
    tab.get_by_label("Seconds between pages").fill("0")
    user.press("Save the source")

    opened = threading.Event()
    site.serve("/item/30", lambda: [opened.wait(120) and shop.detail_page(30).encode()])
    user.press("Run now")
    expect(tab.get_by_role("region", name="Progress")).to_contain_text("19 records")
    workers = psutil.Process(app.process.pid).children()
    next(worker for worker in workers if "crawling" in worker.cmdline()).kill()
    eventually(lambda: site.requests.count("/item/30") > 1, 120)
    opened.set()
    expect(current).to_contain_text("38 records")
    assert site.requests.count("/item/3") == 1

    site.serve("/item/30", shop.detail_page(30))
    check_a_sample(user)
    user.go("Runs")
    site.reprice(7, "$1.23")
    user.press("Run now")
    expect(current).to_contain_text("From run 2")
    tab.get_by_role("link", name="1", exact=True).click()
    expect(tab.locator("ins")).to_have_text("$1.23")

    site.redesign()
    user.go("Runs")
    user.press("Run now")
    expect(tab.get_by_role("region", name="Breakage")).to_contain_text("/list/1")
    expect(tab.get_by_role("navigation", name="Project")).to_contain_text("Broken")
    expect(current).to_contain_text("From run 2")

    user.press("Repair")
    expect(tab.get_by_role("heading", name="Rule 2 is on offer")).to_be_visible()
    expect(tab.get_by_role("group", name="Records")).to_contain_text(shop.product(1)["name"][0])
    user.press("Make it live and run")
    expect(current).to_contain_text("From run 4")
    user.go("Data")
    lines = user.download("Download CSV").decode().splitlines()[1:]
    assert [shop.product(number)["code"][0] in line for number, line in enumerate(lines)] == [True] * 38

    tab.get_by_role("button", name="Filter code").click()
    tab.keyboard.type(f"{shop.product(36)['code'][0]}\n")
    expect(tab.locator(".filters")).to_contain_text("1 of 38")
    assert serious_findings(tab) == []
    tab.locator(".cell-value").first.focus()
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("Enter")
    user.settle()
    expect(user.page.locator("body")).to_contain_text(shop.product(36)["price"][0])
