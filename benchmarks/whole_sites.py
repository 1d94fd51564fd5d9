"""The wall time of `roller crawl` on the whole-site jobs of a bench, beside a hand-written Playwright script for each.

python -m benchmarks.whole_sites BENCH/live [JOB...]

Each figure is the best of three runs. Roller must give exactly the job's records, and the script as many. The
site's figure is its server's CPU time in one of Roller's runs, which no crawler can save.
"""

import csv
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.crawl import ROLLER
from learner.utilities.browser.discovery import find_chromium

_RUNS = 3
FRAME = """
import json, os, sys
from playwright.sync_api import sync_playwright
start, inputs, out = sys.argv[1], json.loads(sys.argv[2]), []
site = "/".join(start.split("/")[:3])
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[3]).new_page()
    rows = lambda row, cell: page.eval_on_selector_all(
        row, "(rows, cell) => rows.map(row => [...row.querySelectorAll(cell)].map(one => one.textContent))", cell)
    links = lambda selector: page.eval_on_selector_all(selector, "links => links.map(link => link.href)")
    def pages(url, following):
        while url:
            page.goto(url)
            url = next(iter(links(following)), None)
            yield
{}
print(len(out))
"""
ADMIN = """
    for number in range(1, 14):
        page.goto(f"{start}?p={number}")
        if "/login" in page.url:
            page.fill("#id_username", os.environ["ROLLER_SECRET_USER"])
            page.fill("#id_password", os.environ["ROLLER_SECRET_PASSWORD"])
            with page.expect_navigation():
                page.click("[type=submit]")
        out += rows("#result_list tbody tr", "th, td")
"""
SCRIPTS = {
    "admin": ADMIN,
    "admin-expiry": ADMIN,
    "aggrid": """
    page.goto(start)
    page.wait_for_selector(".ag-row")
    seen = {}
    while len(seen) < 2000:
        seen |= dict(page.eval_on_selector_all(".ag-row", '''rows => rows
            .filter(row => row.querySelector(".ag-cell")).map(row =>
            [+row.getAttribute("row-index"), [...row.querySelectorAll(".ag-cell")].map(one => one.textContent)])'''))
        if (last := max(seen)) < 1999:
            page.eval_on_selector(f".ag-row[row-index='{last}']", "row => row.scrollIntoView()")
            page.wait_for_selector(f".ag-row[row-index='{last + 1}'] .ag-cell", state="attached")
    out += seen.values()
""",
    "datasette-search": """
    for term in inputs["term"]:
        page.goto(start)
        page.fill("#_search", term)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        out += rows(".rows-and-columns tbody tr", "td")
        for _ in pages(next(iter(links("a:text('Next page')")), None), "a:text('Next page')"):
            out += rows(".rows-and-columns tbody tr", "td")
""",
    "datasette-json": """
    while start:
        data = page.goto(start).json()
        out, start = out + data["rows"], data["next_url"]
""",
    "datatables": """
    page.goto(start)
    page.wait_for_selector("tbody tr:nth-child(2)")
    while out.extend(rows("tbody tr", "td")) or page.query_selector("button.next:not(.disabled)"):
        page.click("button.next")
""",
    "modal": """
    for _ in pages(start, "a:text('Next')"):
        for card, button in zip(rows(".card", "h5, p"), page.query_selector_all(".card button")):
            button.click()
            page.wait_for_selector(f".modal h4:text-is('{card[0]}')")
            out.append(card + rows(".modal-body", "dd")[0])
            page.click(".btn-close")
            page.wait_for_selector(".modal-backdrop", state="detached")
""",
    "oscar": """
    page.goto(start)
    for category in links(".nav-list a"):
        books = [book for _ in pages(category, "a.page-link:text('next')")
                 for book in zip(links(".product_pod h3 a"), rows(".product_pod", "h3, .price_color"))]
        for url, book in books:
            page.goto(url)
            facts, reviews = rows("table tr", "th, td"), rows(".review", "h3, p")
            for more in links("a:text('See all reviews')"):
                reviews = [one for _ in pages(more, "a.page-link:text('next')") for one in rows(".review", "h3, p")]
            out.append([book, facts, reviews])
""",
    "plain": """
    for url, item in [one for _ in pages(start, "[rel=next]") for one in zip(links("li a"), rows("li", "*"))]:
        page.goto(url)
        out.append(item + rows("body", "h1, dd, td")[0])
""",
    "webforms": """
    for year in inputs["year"]:
        page.goto(start)
        page.select_option("select", label=year)
        control = "[type=submit]"
        while page.query_selector(control):
            with page.expect_navigation():
                page.click(control)
            out += [row for row in rows("#ctl00_gvPermits > tbody > tr", ":scope > td") if len(row) == 4]
            control = "a:text('Next')"
""",
}


def best(command: list[Any], secrets: dict[str, str]) -> tuple[float, str]:
    environment = os.environ | {f"ROLLER_SECRET_{name.upper()}": value for name, value in secrets.items()}
    times = []
    for _ in range(_RUNS):
        began = time.perf_counter()
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)
        times.append(time.perf_counter() - began)
        assert done.returncode == 0, done.stderr
    return min(times), done.stdout


def compare(bench: dict[str, Any], job: Any, site: str, name: str, work: Path) -> str:
    lines = (json.dumps(line | {"page": site + line["page"]}) for line in job.examples)
    (work / "examples.jsonl").write_text("\n".join(lines))
    (work / "steps.json").write_text(json.dumps(job.steps))
    with (work / "inputs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(job.inputs), *zip(*job.inputs.values(), strict=True)])
    learn = [*ROLLER, "learn", work / "examples.jsonl", "--steps", work / "steps.json", "-o", work / "rule.json"]
    assert not bench["timed"](learn, job.secrets, 300)[2]
    inputs = ["--inputs", work / "inputs.csv"] * bool(job.inputs)
    (server,) = psutil.Process().children()
    before = sum(server.cpu_times()[:2])
    ours, printed = best([*ROLLER, "crawl", work / "rule.json", site + job.start, "--delay", "0", *inputs], job.secrets)
    served = (sum(server.cpu_times()[:2]) - before) / _RUNS
    records = [record for line in printed.splitlines() for record in json.loads(line)["records"]]
    assert bench["compare"](job.truth, records, False)[1:] == ([], [])
    script = FRAME.replace("\n{}\n", SCRIPTS[name])
    theirs, count = best(
        [sys.executable, "-c", script, site + job.start, json.dumps(job.inputs), find_chromium()], job.secrets
    )
    assert int(count) == len(job.truth), count
    return (
        f"{name:18} roller {ours:5.2f} s (the site {served:4.2f} s)  Playwright {theirs:5.2f} s  {ours / theirs:.2f} x"
    )


def main(folder: Path, names: list[str]) -> None:
    sys.path.insert(0, str(folder))
    bench = runpy.run_path(str(folder / "run.py"))
    for file in sorted((folder / "jobs").glob("*.py")):
        for name in runpy.run_path(str(file))["jobs"](""):
            if name in (names or SCRIPTS):
                with bench["started"](file, name) as (job, site, _), tempfile.TemporaryDirectory() as work:
                    print(compare(bench, job, site, name, Path(work)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
