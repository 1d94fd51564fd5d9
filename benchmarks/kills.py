"""Kills the server, a worker or both at random moments of their work, and checks that nothing is lost.

python -m benchmarks.kills [--kills 50] [--seed 1] [--sabotage]

It also kills first starts and `roller extract -o`, and tries a job that is killed every time and one that is stuck.
`--sabotage` deletes the database's log after a kill, to show that the trial can fail.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from typing import IO

import psutil
import requests

from benchmarks.crawl import ROLLER
from benchmarks.served import Findings, Json, Labeller, Served, ShopProject, alive, eventually
from benchmarks.shop import Shop, detail_page, write_examples
from learner.rules.rule_file import decode_rule

QUEUES = {"learning": "learning", "loading": "loading", "uploading": "loading", "a run": "crawling"}
CASES = [
    ("labelling", "server"),
    *((work, victim) for victim in ("server", "worker", "both") for work in QUEUES),
    ("labelling", "both"),
]
LEARNING_SECONDS = 20

Started = tuple[Json, Callable[[], object]]
"""A job, and what says what is wrong with its result."""


class LivelyShop(Shop):
    """No page is the same twice, as with a clock or a token in it."""

    def answer(self, path: str) -> tuple[int, dict[str, str], str]:
        status, headers, body = super().answer(path)
        return status, headers, body.replace("<main>", f"<main data-at='{time.time_ns()}'>")


class Trial:
    def __init__(self, served: Served, shop: Shop, random: Random, findings: Findings, *, sabotage: bool) -> None:
        self.served, self.random, self.findings, self.sabotage = served, random, findings, sabotage
        self.project, self.notes = ShopProject(served, shop), ShopProject(served, shop)
        self.project.label()
        self.labellers: list[Labeller] = []
        self._items = count(1003, 50)  # none of these answers with an error at first
        self.seconds = {work: self._undisturbed(work) for work in QUEUES}

    def _undisturbed(self, work: str) -> float:
        job, wrong = self.begin(work)
        self._wait_until_taken(job)
        start = time.monotonic()
        self.findings.expect(self.project.ended(job)["state"] == "done", f"undisturbed, {work} ends well")
        seconds = time.monotonic() - start
        self.findings.expect(not wrong(), f"undisturbed, {work} is right", wrong())
        return seconds

    def begin(self, work: str) -> Started:
        project, first = self.project, next(self._items)
        if work == "learning":
            return project.call("POST", "learn"), self._unlearnt
        if work == "a run":
            run = project.call("POST", "runs")
            return run["job"], lambda: project.misread(run["number"])
        numbers = range(first, first + (4 if work == "loading" else 25))
        job = project.load(numbers, render=True) if work == "loading" else project.upload(numbers).json()
        return job, lambda: project.misstored(numbers)

    def _unlearnt(self) -> object:
        rules = self.project.all_of("rules")
        newest = max(rules, key=lambda rule: int(rule["number"]))
        decode_rule(self.served.ask("GET", f"{self.project.path}/rules/{newest['number']}/file").content)
        return self.project.pages_without_records() if newest["live"] else "the newest rule is not live"

    def _wait_until_taken(self, job: Json) -> None:
        eventually(lambda: self.project.job(job)["state"] != "queued")

    def kill_once(self, work: str, victim: str) -> None:
        expect, case = self.findings.expect, f"{work}, {victim} killed:"
        self.labellers.append(labeller := Labeller(self.notes, f"notes {len(self.labellers)}"))
        started = self.begin(work) if work in QUEUES else None
        if started:
            self._wait_until_taken(started[0])
        clicking = _Clicking(labeller)
        time.sleep(self.random.uniform(0, self.seconds.get(work, 1)))
        doomed, killed_at = self._kill(QUEUES.get(work, "learning"), victim), time.monotonic()
        clicking.end()
        expect(eventually(lambda: not alive(doomed), 20), f"{case} no process lingers", alive(doomed))
        if victim != "worker":
            self._restart()
        if lost := labeller.lost():
            raise SystemExit(f"FAULT: {case} {lost} of {labeller.acknowledged} acknowledged labels are lost")
        expect(labeller.click().ok, f"{case} labelling goes on")
        expect(len(labeller.stored()) == labeller.acknowledged, f"{case} an edit that is sent again is made once")
        hit = clicking.unanswered_since < killed_at
        if started:
            job = self.project.ended(started[0])
            expect(job["state"] == "done", f"{case} the job ends well", job)
            expect(not (wrong := started[1]()), f"{case} its result is whole and single", wrong)
            hit = self.served.rows("SELECT attempts FROM annotator_job WHERE id = ?", job["id"]) == [(2,)]
        expect(not self.served.damage(), f"{case} the database is sound")
        self.findings.counts.update({f"kills during {work}": 1, f"kills during {work} that cut it short": hit})
        self.findings.counts["kills that cut a label's request short"] += clicking.unanswered_since < killed_at
        self.findings.counts[f"kills of {victim}"] += 1
        print(case, "hit" if hit else "missed", flush=True)

    def _kill(self, queue: str, victim: str) -> list[psutil.Process]:
        """Returns the processes that should end with it."""
        worker = eventually(lambda: self.served.worker(queue))
        assert worker
        doomed = worker.children(recursive=True) if victim == "worker" else self.served.family()
        if victim != "server":
            worker.kill()
        if victim != "worker":
            self.served.process.kill()
            self.served.process.wait()
        return doomed

    def _restart(self) -> None:
        if self.sabotage:
            (self.served.data / "roller.sqlite3-wal").unlink(missing_ok=True)
        if not self.served.start():
            raise SystemExit("FAULT: the server does not start again")

    def kill_every_time(self) -> None:
        job = self.project.call("POST", "runs")["job"]
        for attempt in (1, 2):
            query = f"SELECT 1 FROM annotator_job WHERE id = ? AND attempts = {attempt}"
            eventually(lambda: self.served.rows(query, job["id"]))  # noqa: B023 (it is called at once)
            self._kill("crawling", "worker")
        job = self.project.ended(job)
        self.findings.expect(job["state"] == "failed" and "memory" in job["message"], "it fails with a cause", job)
        self._undisturbed("a run")

    def freeze(self, then: str) -> None:
        """A stopped process is as stuck as a learner can be: none of its threads runs."""
        worker, job = eventually(lambda: self.served.worker("learning")), self.project.call("POST", "learn")
        assert worker
        self._wait_until_taken(job)
        worker.suspend()
        if then == "cancel":
            self.project.call("POST", f"jobs/{job['id']}/cancel")
        elif then == "kill the server":
            self._kill("learning", "server")
            self._restart()
        job, said = self.project.ended(job), {"wait": "at the limit", "cancel": "Cancelled"}.get(then, "Learnt")
        self.findings.expect(said in job["message"], f"stuck, then {then}: the job ends", job)
        self.findings.expect(not alive([worker]), f"stuck, then {then}: its worker is gone")
        self._undisturbed("learning")


class _Clicking(threading.Thread):
    def __init__(self, labeller: Labeller) -> None:
        super().__init__()
        self._labeller, self._ending = labeller, False
        self.unanswered_since = float("inf")
        self.start()

    def run(self) -> None:
        while not self._ending and self._labeller.acknowledged < Labeller.WORDS - 2:
            sent = time.monotonic()
            try:
                self._labeller.click().raise_for_status()
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.unanswered_since = sent
                return

    def end(self) -> None:
        self._ending = True
        self.join()


def kill_first_starts(work: Path, log: IO[bytes], times: int, random: Random, findings: Findings) -> None:
    """From the moment at which the data folder appears, or the database, until the sign-in link."""
    whole, seconds = None, 0.0
    for number in range(times + 1):
        served = Served(work / f"first-{number}", log)
        if number:
            served.launch()
            eventually((served.data / ("roller.sqlite3" if number > 1 else "")).exists)
            time.sleep(random.uniform(0, seconds) if number > 1 else 0)
            served.process.kill()
            findings.counts["kills of a first start"] += 1
            findings.counts["kills of a first start that cut it short"] += not served.process.communicate()[0]
        if not served.start():
            findings.expect(False, "it starts after a killed first start")
            continue
        seconds = seconds or time.time() - (served.data / "serve.lock").stat().st_mtime
        tables = ("project", "page", "annotation")
        made = [served.rows(f"SELECT count(*) FROM annotator_{table}") for table in tables]
        made.append([len((served.data / "secret-key").read_text())])
        whole = whole or made
        findings.expect(made == whole and not served.damage(), "the demo and the key are whole", made)
        served.stop()


def kill_commands(work: Path, times: int, random: Random, findings: Findings) -> None:
    subprocess.run([*ROLLER, "learn", write_examples(work, "https://shop.example"), "-o", work / "rule"], check=True)
    (pages := work / "pages").mkdir()
    for number in range(1500):
        (pages / f"{number}.html").write_text(detail_page(number))
    for number in range(times):
        (folder := work / f"output-{number}").mkdir()
        (output := folder / "records.csv").write_text("old")
        with subprocess.Popen([*ROLLER, "extract", work / "rule", pages, "-o", output]) as command:
            eventually(lambda: len(list(folder.iterdir())) > 1 or command.poll() is not None)
            time.sleep(random.uniform(0, 0.3))
            command.kill()
        text = output.read_text()
        findings.expect(text == "old" or len(text.splitlines()) == 1501, "the output is the old one or whole")
        findings.counts.update({"kills of extract -o": 1, "kills of extract -o that cut it short": text == "old"})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sabotage", action="store_true")
    arguments, findings = parser.parse_args(), Findings()
    random = Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder, LivelyShop(4) as shop:
        work, log = Path(folder), sys.stderr.buffer
        served = Served(work / "data", log)
        served.start()
        try:
            trial = Trial(served, shop, random, findings, sabotage=arguments.sabotage)
            for case in islice(cycle(CASES), arguments.kills):
                trial.kill_once(*case)
            findings.expect(not any(one.lost() for one in trial.labellers), "the earlier labels are all still there")
            findings.counts["labels acknowledged"] = sum(one.acknowledged for one in trial.labellers)
            trial.kill_every_time()
            trial.freeze("cancel")
            trial.freeze("kill the server")
            served.stop()
            served.environment["ROLLER_LEARNING_SECONDS"] = str(LEARNING_SECONDS)
            served.start()
            trial.freeze("wait")
        finally:
            with suppress(OSError):
                served.stop()
        kill_first_starts(work, log, arguments.kills // 6, random, findings)
        kill_commands(work, arguments.kills // 10, random, findings)
    return findings.conclude()


if __name__ == "__main__":
    sys.exit(main())
