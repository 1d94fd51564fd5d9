"""The clicks and seconds that a scripted newcomer needs, from the first screen to a file with every record of a site.

python -m benchmarks.newcomer BENCH/live [JOB...] [--verbose]

The user types the address, corrects what Roller proposes, presses Get all records and downloads the file. Every press
of a mouse button and of Enter counts as a click. Each of the job's slots is compared with the column that shares most
values with it, and further columns are ignored. A run waits a second between pages, as it does by default.
The exit status is 1 if a file is not exactly the job's records, or took too many clicks.
"""

import argparse
import csv
import json
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Locator
from playwright.sync_api import Page as Tab

from benchmarks.studio import running_app

Record = dict[str, Any]


class Newcomer:
    """A user who keeps a list of their clicks."""

    def __init__(self, tab: Tab) -> None:
        self.tab, self.page = tab, tab.frame_locator("#stage iframe")
        self.clicks: list[str] = []

    def settle(self) -> None:
        self.tab.locator("#studio[data-learning=false] #stage[data-ready]").wait_for()

    def click(self, control: Locator) -> None:
        self.clicks.append(" ".join(control.inner_text().split()) or control.get_attribute("aria-label") or "")
        control.click()

    def press(self, name: str, within: str = "body") -> None:
        self.click(self.tab.locator(within).get_by_role("button", name=name, exact=True))

    def enter(self, text: str) -> None:
        """Types in the field that has the focus."""
        self.clicks.append(f"{text} ↵")
        self.tab.keyboard.type(text)
        with self.tab.expect_navigation():
            self.tab.keyboard.press("Enter")

    def click_on_page(self, element: Locator) -> None:
        self.settle()
        self.clicks.append(f"“{element.inner_text().strip()}”")
        element.evaluate("(one) => one.scrollIntoView({block: 'center'})")
        box = element.bounding_box()
        assert box
        self.tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.settle()

    def label(self, record: dict[str, str], under: str) -> None:
        """Clicks each value of a nested record that is not suggested already."""
        for name, text in record.items():
            self.settle()
            values = self.tab.locator("#record-list .value").filter(has=self.tab.get_by_text(name, exact=True))
            if not values.filter(has_text=text).count():
                slot = self.tab.locator(f".slot-button[data-name='{under}.{name}']")
                if slot.get_attribute("aria-pressed") != "true":
                    self.click(slot)
                self.click_on_page(self.page.get_by_text(text).first)

    def download(self, *, nested: bool) -> list[Record]:
        """A CSV file or, for nested records, JSON Lines."""
        self.tab.get_by_role("link", name="Download CSV").wait_for(timeout=600_000)
        if nested:
            self.press("Other formats")
        with self.tab.expect_download() as download:
            self.click(self.tab.get_by_role("link", name="JSON Lines" if nested else "Download CSV"))
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            if nested:
                return [record for line in file for record in json.loads(line)["records"]]
            return list(csv.DictReader(file))


def add_all_reviews(user: Newcomer, truth: list[Record]) -> None:
    """Labels the first review on a book's page, and teaches the way to the rest."""
    book = truth[0]
    user.click(user.tab.locator(".page-list a", has_text=book["title"]))
    user.settle()
    user.click(user.tab.get_by_label("New slot"))
    user.enter(", ".join(f"review.{name}" for name in book["review"][0]))
    user.label(book["review"][0], "review")
    user.press("Links")
    user.press("Pick", "[data-kind=detail]")
    user.click_on_page(user.page.get_by_text("See all reviews"))
    with user.tab.expect_navigation(url="**/label/*/*"):
        user.press("Open", "[data-kind=detail]")
    user.label(book["review"][0], "review")
    user.press("Links")
    user.press("Use", "[data-kind=next]")


class Task(NamedTuple):
    most_clicks: int
    correct: Callable[[Newcomer, list[Record]], None] | None = None


TASKS = {"plain": Task(6), "datatables": Task(6), "aggrid": Task(6), "oscar": Task(25, add_all_reviews)}


def comparable(value: Any) -> Any:
    """A value in which prices are plain numbers, as the app's files have them."""
    if isinstance(value, dict) and "currency" in value:
        return comparable(value["amount"])
    if isinstance(value, dict):
        return {slot: comparable(one) for slot, one in value.items()}
    if isinstance(value, list):
        return [comparable(one) for one in value]
    try:
        return f"{Decimal(str(value).lstrip('£$€')).normalize():f}"
    except InvalidOperation:
        return value


def mistakes(bench: dict[str, Any], truth: list[Record], output: list[Record]) -> tuple[int, int]:
    """How many records are missed, and how many are wrong or too many."""
    truth, output = comparable(truth), comparable(output)
    slots = bench["slots_of"](truth)
    flat = bench["renamed"](output, truth, [slot for slot in slots if not slots[slot]])
    whole = [record | renamed for record, renamed in zip(output, flat, strict=True)]
    _, missed, wrong = bench["compare"](truth, whole, False)
    return len(missed), len(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("live", type=Path)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"by default all of {', '.join(TASKS)}")
    parser.add_argument("--verbose", action="store_true", help="list each click")
    options = parser.parse_args()
    sys.path.append(str(live := options.live.resolve()))
    bench, met = runpy.run_path(str(live / "run.py")), True
    print("job         clicks  at most  records  missed  wrong  s to proposal  s to file")
    with tempfile.TemporaryDirectory() as data, running_app(Path(data)) as tab:
        for name in options.jobs or TASKS:
            with bench["started"](live / "jobs" / f"{name}.py", name) as (job, site, _):
                tab.locator(".logo").click()
                tab.locator("[name=address]:focus").wait_for()
                user, task, start = Newcomer(tab), TASKS.get(name, Task(6)), time.perf_counter()
                user.enter(site + job.start)
                user.settle()
                proposed = time.perf_counter() - start
                if task.correct:
                    task.correct(user, job.truth)
                    user.settle()
                user.press("Get all records")
                output = user.download(nested=any(bench["slots_of"](job.truth).values()))
                seconds = time.perf_counter() - start
            missed, wrong = mistakes(bench, job.truth, output)
            met &= not missed and not wrong and len(user.clicks) <= task.most_clicks
            counts = f"{len(user.clicks):6}{task.most_clicks:9}{len(output):9}{missed:8}{wrong:7}"
            clicks = user.clicks if options.verbose else ()
            print(f"{name:12}{counts}{proposed:15.1f}{seconds:11.1f}", *clicks, sep="\n    ", flush=True)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
