"""The studio in Chromium, against a real server. Each figure is the CPU time of the tab's main thread."""

import resource
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright

from benchmarks.meter import Cost
from benchmarks.sizes_commands import ROLLER
from benchmarks.stock import SLOTS, Shape
from learner.utilities.browser.discovery import find_chromium

_CELLS = "tbody td, .card__name, .card__maker, .card__stock, .card__price"
_MOVES = 10
_MOST_BOXES = 1_000


def browser_costs(shape: Shape, folder: Path, memory: int, pictures: Path | None) -> list[Cost]:
    """`memory` is the most that the server and each of its workers may take."""
    with ZipFile(folder / "pages.zip", "w") as archive:
        for number in range(shape.pages):
            archive.writestr(f"{number:04}.html", shape.page(number)[0])
    command = [ROLLER, "serve", "--port", "0", "--data", str(folder / "data"), "--no-open"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    resource.prlimit(server.pid, resource.RLIMIT_DATA, (memory, memory))
    with server, sync_playwright() as playwright:
        try:
            assert server.stdout
            browser = playwright.chromium.launch(executable_path=find_chromium())
            tab = browser.new_page(viewport={"width": 1280, "height": 720})
            tab.set_default_timeout(300_000)
            tab.goto(server.stdout.readline().strip())
            visit = _Visit(tab, pictures)
            visit.upload(folder / "pages.zip")
            visit.label(shape)
            return visit.costs
        finally:
            server.terminate()


class _Visit:
    def __init__(self, tab: Tab, pictures: Path | None) -> None:
        self.tab, self._pictures = tab, pictures
        self.costs: list[Cost] = []
        self._faults: list[object] = []
        tab.on("pageerror", lambda error: self._faults.append(error))

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        tools = self.tab.context.new_cdp_session(self.tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def metrics() -> dict[str, float]:
            return {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}

        before = metrics()
        yield
        self._drawn()
        after = metrics()
        tools.detach()
        self.costs.append(Cost(name, after["ThreadTime"] - before["ThreadTime"], int(after["JSHeapUsedSize"]) >> 20))
        assert not self._faults, self._faults
        assert self.tab.evaluate("document.querySelectorAll('.overlay .box').length") < _MOST_BOXES
        if self._pictures:
            self.tab.screenshot(path=self._pictures / f"{name}.png")

    def _drawn(self) -> None:
        self.tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def _until(self, selector: str) -> None:
        """Playwright's own locators search at every frame, which on a large page would be most of what is measured."""
        while not self.tab.evaluate("(selector) => Boolean(document.querySelector(selector))", selector):
            self.tab.wait_for_timeout(100)

    def _settled(self) -> None:
        self._until("#studio[data-learning=false] #stage[data-ready]")

    def upload(self, archive: Path) -> None:
        tab = self.tab
        tab.get_by_role("button", name="Start from slots or an ontology").click()
        tab.get_by_label("Name", exact=True).fill("Stock")
        tab.get_by_role("button", name="Create project").click()
        tab.get_by_label("Slot names").fill(", ".join(SLOTS))
        tab.get_by_role("button", name="Add slots").click()
        tab.get_by_role("navigation", name="Under Label").get_by_role("link", name="Pages").click()
        tab.locator("[name=files]").set_input_files(archive)
        tab.get_by_text("Added ").wait_for()

    def _click(self, cell: int) -> None:
        self.tab.keyboard.press(str(cell % len(SLOTS) + 1))
        middle = """([cells, at]) => {
            const frame = document.querySelector("#stage iframe"), outer = frame.getBoundingClientRect();
            const range = frame.contentDocument.createRange(), scale = outer.width / frame.offsetWidth;
            range.selectNodeContents(frame.contentDocument.querySelectorAll(cells)[at]);
            const box = range.getClientRects()[0];
            return [outer.x + (box.x + box.width / 2) * scale, outer.y + (box.y + box.height / 2) * scale];
        }"""
        self.tab.mouse.click(*self.tab.evaluate(middle, [_CELLS, cell]))
        self._settled()

    def label(self, shape: Shape) -> None:
        tab = self.tab
        with self.step("open the studio"):
            tab.goto(tab.url.partition("/pages")[0] + "/label/")
            self._settled()
            self._until("#proposal:not([hidden])")
        for cell in range(len(SLOTS) - 1):
            self._click(cell)
        with self.step("click and suggestions"):
            self._click(len(SLOTS) - 1)
        assert tab.text_content("#records-tab") == f"{shape.records:,} records"
        with self.step(f"{_MOVES} moves of the pointer"):
            for move in range(_MOVES):
                tab.mouse.move(300 + 40 * move, 200 + 30 * move)
                self._drawn()
        with self.step(f"{_MOVES} turns of the wheel"):
            for _ in range(_MOVES):
                tab.mouse.wheel(0, 1_000)
                self._drawn()
        assert shape.records < 100 or tab.locator(".box.suggestion").count()
        with self.step("accept a slot"):
            tab.keyboard.press("s")
            self._settled()
        with self.step("undo"):
            tab.keyboard.press("Control+z")
            self._settled()
        first = tab.url
        with self.step("accept all and go on"):
            with tab.expect_navigation():
                tab.keyboard.press("d")
            self._settled()
        with self.step("open the complete page"):
            tab.goto(first)
            self._settled()
        assert tab.get_attribute("#completion", "data-state") == "complete"
        assert tab.text_content("#records-tab") == f"{shape.records:,} records"
