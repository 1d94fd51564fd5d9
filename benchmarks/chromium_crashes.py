"""Has a page in the middle of a batch kill, freeze or exhaust Chromium, in loading, extraction and a crawl.

python -m benchmarks.chromium_crashes [--fate NAME] [--use NAME]

The page's script calls the trial's own site, which then does the harm: only to descendants of this process.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.crawl import ROLLER
from benchmarks.served import Findings, alive, eventually
from benchmarks.shop import Shop, product, write_examples
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.feeds.crawling import Crawl, CrawlOptions
from learner.rules.batch import extract_all
from learner.rules.rule_file import load_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader

ITEMS, TROUBLED = (4, 5, 6, 7), 5
_CALL = "const call = new XMLHttpRequest(); call.open('GET', '/harm', false); call.send()"
_SCRIPTS = {
    "endless script": "for (;;);",
    "endless script after loading": "setTimeout(() => { for (;;); }, 50)",
    "eats objects": "for (const all = []; ; ) all.push(new Array(1e6).fill(0.5))",
    "eats buffers": "for (const all = []; ; ) all.push(new Uint8Array(2e7).fill(1))",
}
CAUSES = {
    "browser killed": None,
    "renderer killed": None,
    "driver killed": None,
    "browser frozen": None,
    "renderer killed every time": "crashed the browser",
    "endless script": "too slow|took more than",
    "endless script after loading": "too slow|took more than",
    "eats objects": "of memory",
    "eats buffers": "of memory",
}
"""Each fate, with what the page's error may say. With None, the page must come out all the same."""


def own_processes(part: str) -> list[psutil.Process]:
    """The descendants that are the "browser", a "renderer" or the "driver"."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            words = " ".join(process.cmdline())
            kind = "renderer" if "--type=renderer" in words else "driver" if "run-driver" in words else ""
            if (kind or ("browser" if "--remote-debugging-pipe" in words and "--type=" not in words else "")) == part:
                found.append(process)
    return found


class TroubledShop(Shop):
    def __init__(self, fate: str) -> None:
        super().__init__(1)
        self.fate, self.harmed = fate, list[psutil.Process]()

    def answer(self, path: str) -> tuple[int, dict[str, str], str]:
        if path == "/harm" and (not self.harmed or self.fate.endswith("every time")):
            for process in own_processes(self.fate.split()[0]):
                self.harmed += [process, *process.children(recursive=True)]
                process.suspend() if "frozen" in self.fate else process.kill()
        status, headers, body = super().answer(path)
        # Only a browser sees the content, so a crawl cannot do without one, and a plain download is found out.
        body = f"<!doctype html><script>document.write(atob('{b64encode(body.encode()).decode()}'))</script>"
        if path == f"/item/{TROUBLED}":
            body += f"<script>{_CALL}; {_SCRIPTS.get(self.fate, '')}</script>"
        return status, headers, body


Outcomes = Iterator[tuple[str, str | None]]
"""For each page, in order: the name that was found or else the error."""


def load(urls: list[str], _: RuleSet) -> Outcomes:
    with Loader(Guard().trusting(urls)) as loader:
        for url in urls:
            try:
                yield loader.load(url).html.partition("<h1>")[2].partition("</h1>")[0], None
            except RollerError as error:
                yield "", str(error)


def extract(urls: list[str], rules: RuleSet) -> Outcomes:
    return map(_outcome, extract_all(rules, urls))


def crawl(urls: list[str], rules: RuleSet) -> Outcomes:
    with tempfile.TemporaryDirectory() as state:
        yield from map(_outcome, Crawl(rules, urls, Guard().trusting(urls), CrawlOptions(delay=0)).run(Path(state)))


def _outcome(extraction: Extraction) -> tuple[str, str | None]:
    names = [value.text for record in extraction.records for value in record.values.get("name", ())]
    return "".join(names), extraction.error


USES: dict[str, Callable[[list[str], RuleSet], Outcomes]] = {"loading": load, "extraction": extract, "crawl": crawl}


def trial(fate: str, use: str, rules: RuleSet, findings: Findings) -> None:
    case, start = f"{use}, {fate}:", time.monotonic()
    with TroubledShop(fate) as shop:
        outcomes = dict(zip(ITEMS, USES[use]([f"{shop.url}/item/{number}" for number in ITEMS], rules), strict=True))
    right = {number for number, (name, _) in outcomes.items() if [name] == product(number)["name"]}
    error, cause = outcomes[TROUBLED][1], CAUSES[fate]
    findings.expect(shop.asked["/harm"] if fate in _SCRIPTS else shop.harmed, f"{case} the harm was done")
    findings.expect(right >= set(ITEMS) - {TROUBLED}, f"{case} the other pages come out", outcomes)
    findings.expect(
        re.search(cause, error or "") if cause else TROUBLED in right,
        f"{case} the page or a clear cause",
        outcomes,
    )
    left = [*shop.harmed, *psutil.Process().children(recursive=True)]
    findings.expect(eventually(lambda: not alive(left), 20), f"{case} no process lingers", alive(left))
    findings.counts["pages that came out at another try" if TROUBLED in right else "pages refused with a cause"] += 1
    print(case, error or "came out", f"({time.monotonic() - start:.0f} s)", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fate", choices=CAUSES, action="append")
    parser.add_argument("--use", choices=USES, action="append")
    arguments, findings = parser.parse_args(), Findings()
    with tempfile.TemporaryDirectory() as folder:
        examples = write_examples(Path(folder), "https://shop.example", lists=False)
        subprocess.run([*ROLLER, "learn", examples, "-o", examples.with_name("rule")], check=True)
        rules = replace(load_rule(examples.with_name("rule")), rendered=True)
    for use in arguments.use or USES:
        for fate in arguments.fate or CAUSES:
            trial(fate, use, rules, findings)
    return findings.conclude()


if __name__ == "__main__":
    sys.exit(main())
