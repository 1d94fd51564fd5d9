"""How much a user has to do in the studio, and how long they wait.

python -m benchmarks.studio BENCH [--sites NAME...] [--all] [--verbose]

BENCH has score.py and sites/*.tar.xz. By default every fourth site is taken, in the order of their names. On each, a
scripted user in Chromium puts a page right, accepts it and goes to the page that the app proposes, until the
suggestions on the pages never opened reach an F1 of 0.98. The user starts from slots alone, takes no proposed columns
and corrects no records. One that has opened half of a site's pages, or five, or gives up on a page, has not reached it.
The exit status is 1 if a target is missed.
"""

import argparse
import json
import math
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import FilePayload, sync_playwright
from playwright.sync_api import Page as Tab

from benchmarks.sites import unpacked
from benchmarks.studio_user import Effort, User, Wanted
from learner import load_examples
from learner.dataset.occurrences import locator_of
from learner.dataset.page.locator import source_text
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import squeezed
from learner.dataset.pinning import pin
from learner.utilities.browser.discovery import find_chromium

GOOD = 0.98
MOST_PAGES = 5
CROWD = 200


class Site(NamedTuple):
    name: str
    kind: str
    slots: list[str]
    html: dict[str, bytes]
    truth: dict[str, list[dict[str, Any]]]
    wanted: dict[str, list[Wanted]]


class Outcome(NamedTuple):
    site: Site
    effort: Effort
    opened: int
    f1: float
    record_f1: float

    @property
    def per_slot(self) -> float:
        return self.effort.actions.total() / len(self.site.slots) if self.f1 >= GOOD else math.inf


def read_site(archive: Path, scratch: Path) -> Site:
    """The truth has texts only. Where a text stands twice, the user means the place that `roller learn` would take.

    If that is out of sight, as a title is, and the text also stands in the open, they mean that.
    """
    folder = unpacked(archive, scratch)
    about = json.loads((folder / "site.json").read_bytes())
    rows = [json.loads(line) for line in (folder / "truth.jsonl").read_bytes().splitlines()]
    labelled = load_examples((folder / "truth.jsonl").rename(folder / "pages" / "truth.jsonl")).labelled
    wanted: dict[str, list[Wanted]] = {row["page"]: [] for row in rows}
    for row, (page, _), records in zip(rows, labelled, pin(labelled), strict=True):
        for slot, label in (one for record in records for one in record.walk()):
            veils = outline_of(page).veils
            in_the_open = (one for one in label.occurrences if one.whole and not one.attribute and veils[one.first] < 0)
            at = locator_of(page, label.chosen if veils[label.chosen.first] < 0 else next(in_the_open, label.chosen))
            place = {"node": at.node, "attribute": at.attribute, "quote": at.quote}
            if at.span:
                place["before"] = len(squeezed(source_text(page.elements[at.node], at.attribute)[: at.span[0]]))
            wanted[row["page"]].append(Wanted(slot[0], place))
    html = {name: (folder / "pages" / name).read_bytes() for name in wanted}
    return Site(folder.name, about["kind"], about["slots"], html, {row["page"]: row["records"] for row in rows}, wanted)


@contextmanager
def running_app(data: Path) -> Iterator[Tab]:
    roller = [str(Path(sys.executable).with_name("roller")), "serve", "--port", "0", "--data", str(data), "--no-open"]
    with subprocess.Popen(roller, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            assert server.stdout
            tab = playwright.chromium.launch(executable_path=find_chromium()).new_page(
                viewport={"width": 1280, "height": 720}
            )
            tab.set_default_timeout(120_000)
            tab.goto(server.stdout.readline().strip())
            yield tab
        finally:
            server.terminate()


def start_project(tab: Tab, site: Site, pages: int = 0) -> None:
    """With `pages`, the site's pages are repeated, each with a comment of its own, until there are that many."""
    tab.locator(".logo").click()
    tab.get_by_role("button", name="Start from slots or an ontology").click()
    tab.get_by_label("Name", exact=True).fill(site.name)
    tab.get_by_role("button", name="Create project").click()
    tab.get_by_label("Slot names").fill(", ".join(site.slots))
    tab.get_by_role("button", name="Add slots").click()
    tab.get_by_role("navigation", name="Under Label").get_by_role("link", name="Pages").click()
    own = list(site.html.items())
    copies = [(f"{n}-{own[n % len(own)][0]}", own[n % len(own)][1] + b"<!--%d-->" % n) for n in range(len(own), pages)]
    tab.locator("[name=files]").set_input_files(
        [FilePayload(name=name, mimeType="text/html", buffer=html) for name, html in own + copies]
    )
    tab.get_by_text(f"Added {len(own) + len(copies)} pages").wait_for()
    tab.get_by_role("button", name="Dismiss").click()
    tab.get_by_role("link", name="Next: label").click()
    tab.wait_for_selector("#stage[data-ready]")


def work_through(tab: Tab, site: Site, scorer: dict[str, Any], pages: int = 0) -> Outcome:
    start_project(tab, site, pages)
    user = User(tab, lambda text: scorer["canonical"]({"": text}, ""))
    names = user.slot_names()
    addresses = dict(tab.locator(".page-list a[title]").evaluate_all("(all) => all.map((a) => [a.title, a.href])"))
    unopened, opened, f1, record_f1 = set(site.html), 0, 0.0, 0.0

    def suggested(name: str) -> list[dict[str, list[str]]]:
        records: dict[int, dict[str, list[str]]] = {}
        for one in tab.request.get(f"{addresses[name]}suggestions", timeout=0).json()["state"]["suggestions"]:
            records.setdefault(one["records"][0], {}).setdefault(names[one["slot"]], []).append(one["place"]["quote"])
        return list(records.values())

    while f1 < GOOD and opened < min(MOST_PAGES, len(site.html) // 2):
        name = (tab.locator(".page-list [aria-current]").get_attribute("title") or "").rpartition("-")[2]
        user.effort.log.append(f"page {name}")
        unopened.discard(name)
        opened += 1
        if not user.put_right(site.wanted[name]):
            user.effort.log.append("gave up")
            break
        user.go_on()
        truth, output = (
            {name: [scorer["canonical"](record, "") for record in records(name)] for name in sorted(unopened)}
            for records in (site.truth.__getitem__, suggested)
        )
        scores, record_f1, _, mistakes = scorer["compare"](site.slots, truth, output)
        f1 = statistics.fmean(scores.values())
        user.effort.log.append(f"F1 {f1:.3f} {mistakes[:3]}")
    return Outcome(site, user.effort, opened, f1, record_f1)


def _down(score: float) -> str:
    return f"{math.floor(score * 1000) / 1000:.3f}"


def print_outcome(outcome: Outcome, name: str, verbose: bool) -> None:
    site, effort = outcome.site, outcome.effort
    counts = "".join(f"{effort.actions[action]:>10}" for action in ("given", "corrected", "rejected"))
    per_slot = f"{outcome.per_slot:.2f}" if outcome.f1 >= GOOD else "never"
    print(
        f"{name:<38}{site.kind:<8}{len(site.slots):>5}{outcome.opened:>7}{counts}{per_slot:>8}{_down(outcome.f1):>7}"
        f"{_down(outcome.record_f1):>9}{statistics.median(effort.suggestions or [math.nan]):>9.0f}",
        *(effort.log if verbose else ()),
        sep="\n    ",
        flush=True,
    )


def report(outcomes: list[Outcome], crowded: Outcome) -> bool:
    """Whether all targets are met."""
    clicks = sorted(time for one in [*outcomes, crowded] for time in one.effort.highlight)
    waits = [time for one in outcomes for time in one.effort.suggestions]
    reached = sum(one.f1 >= GOOD for one in outcomes)
    actions, among_many = statistics.median(one.per_slot for one in outcomes), crowded.effort.suggestions
    slow_click = clicks[math.ceil(0.95 * len(clicks)) - 1]
    figures = [
        (f"Actions a slot, median of {len(outcomes)} sites ({reached} reach {GOOD})", actions, 2),
        (f"Click to highlight, ms, 95% of {len(clicks)} (median {statistics.median(clicks):.0f})", slow_click, 50),
        (f"Label to suggestions, ms, median of {len(waits)}", statistics.median(waits), 1000),
        (f"The same with {CROWD} pages, median of {len(among_many)}", statistics.median(among_many), 1000),
    ]
    ways = ", ".join(
        f"{way} {sum(one.effort.ways[way] for one in outcomes)}" for way in ("click", "drag", "inspector", "metadata")
    )
    print(f"\nLabels by {ways}. Each opened page also took one key to accept.")
    for words, figure, target in figures:
        print(f"{words:<56}{figure:>8.2f}   target {target}{'' if figure <= target else ', MISSED'}")
    return all(figure <= target for _, figure, target in figures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--sites", nargs="+", metavar="NAME")
    parser.add_argument("--all", action="store_true", help="every site")
    parser.add_argument("--verbose", action="store_true", help="list each action")
    options = parser.parse_args()
    every = sorted((options.bench / "sites").glob("*.tar.xz"))
    archives = [options.bench / "sites" / f"{name}.tar.xz" for name in options.sites or ()] or every[
        :: 1 if options.all else 4
    ]
    if not archives or not set(archives) <= set(every):
        parser.error(f"{options.bench / 'sites'} does not have these sites; with make, set BENCH")
    scorer = runpy.run_path(str(options.bench / "score.py"))
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch, running_app(Path(scratch, "data")) as tab:
        print(f"{'site':<38}kind    slots  pages     given corrected  rejected  a slot     F1  records  wait ms")
        for archive in archives:
            outcomes.append(work_through(tab, site := read_site(archive, Path(scratch)), scorer))
            print_outcome(outcomes[-1], site.name, options.verbose)
        middling = sorted(outcomes, key=lambda one: statistics.median(one.effort.suggestions or [0]))[
            len(outcomes) // 2
        ].site
        crowded = work_through(tab, middling, scorer, CROWD)
        print_outcome(crowded, f"{middling.name}, {CROWD} pages", False)
    return 0 if report(outcomes, crowded) else 1


if __name__ == "__main__":
    sys.exit(main())
