"""The way through in the system's Firefox, which Playwright cannot drive. Mozilla's Marionette does."""

import csv
import shutil
import socket

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from annotator.services.demo_shop import ADDRESS, teas
from tests.running_app import eventually

SETTLED = "#studio[data-learning=false] #stage[data-ready]"
CENTRE_IN_FRAME = """const frame = document.querySelector("#stage iframe"), outer = frame.getBoundingClientRect();
const box = frame.contentDocument.querySelector(arguments[0]).getBoundingClientRect();
const scale = outer.width / frame.offsetWidth;
return [outer.x + scale * (box.x + box.width / 2), outer.y + scale * (box.y + box.height / 2)].map(Math.round);"""


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.fail("This test needs Firefox installed.")
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path / "downloads")}
    log, options = str(tmp_path / "firefox.log"), {"headless": True, "workspace": str(tmp_path), "prefs": prefs}
    driver = Marionette(bin=path, port=free_port(), gecko_log=log, **options)
    driver.start_session()
    driver.timeout.implicit = 60
    driver.set_window_rect(width=1280, height=800)
    yield driver
    driver.cleanup()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def test_from_an_address_to_a_file_with_one_correction(app, firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def press(text):
        firefox.find_element(By.XPATH, f"//*[self::button or self::a][normalize-space() = '{text}']").click()

    firefox.navigate(app.link)
    find("[name=address]").send_keys(ADDRESS)
    press("Find records")
    find(SETTLED)
    find(".slot-button[data-name=weight]").click()
    x, y = firefox.execute_script(CENTRE_IN_FRAME, [".origin"])
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(x, y).click().perform()
    assert find("#record-list .value:not(.suggested) .quote").text == teas()[0].origin
    find(SETTLED)
    press("Get all records")
    press("Download CSV")

    def rows():
        files = [] if [*tmp_path.glob("downloads/*.part")] else tmp_path.glob("downloads/*.csv")
        return [row for one in files for row in csv.DictReader(one.read_text("utf-8-sig").splitlines())]

    firsts = (row for row in eventually(rows) if row["review record"] in ("", "1"))
    assert [(row["title"], row["weight"]) for row in firsts] == [(tea.name, tea.origin) for tea in teas()]
