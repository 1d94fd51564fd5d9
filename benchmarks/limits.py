"""Tries every limit on files and downloads from both sides, under a memory cap of 2 GB.

    python -m benchmarks.limits [WORD...]

Prints a row for each case whose title has one of the words, or for all, and exits with 1 if one failed. A file goes
through `roller extract` with a good page after it, and through what the app does with an upload to store and show it.
Seconds are CPU time, and both figures are the larger of the two ways'.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Process
from pathlib import Path
from typing import NamedTuple

from annotator.labelling.display import display_html
from benchmarks.growth import ROLLER
from benchmarks.limit_cases import ONTOLOGIES, PAGES, Case, bomb, page
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.learners.discovery.clustering import sketch
from learner.utilities import limits
from learner.utilities.files.folder import read_path

CAP = 2 * 1024**3
QUICK_SECONDS = 10
DOWNLOADS = (
    ("redirects, inside", f"hops/{limits.MAX_REDIRECTS}", None),
    ("redirects, past", f"hops/{limits.MAX_REDIRECTS + 1}", "too many redirects"),
    *((f"download of 3 GB in {coding}", f"coding/{coding}", "too big") for coding in ("gzip", "br", "zstd")),
)


class Run(NamedTuple):
    status: int
    output: str
    errors: str
    seconds: float
    megabytes: int


def capped(folder: Path, *command: str) -> Run:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors, preexec_fn=cap)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        return Run(
            process.returncode, output.read(), errors.read(), used.ru_utime + used.ru_stime, used.ru_maxrss >> 10
        )


def fault_of(run: Run, refusal: str | None) -> str | None:
    said = run.errors.strip().rpartition("\n")[2][:150]
    if "Traceback" in run.errors or run.status not in (0, 1):
        return f"crashed ({run.status}): {said}"
    if refusal is None:
        return f"refused: {said}" if run.status else None
    if not run.status or refusal not in run.errors:
        return f"not refused as it should be: {said}"
    return "refused slowly" if run.seconds > QUICK_SECONDS else None


def extraction(folder: Path, location: str, refusal: str | None) -> tuple[Run, str | None]:
    run = capped(folder, ROLLER, "extract", "rule.json", location, "Lamp.html")
    if fault := fault_of(run, refusal):
        return run, fault
    *before, last = map(json.loads, run.output.splitlines())
    if last["records"] != [{"name": ["Lamp"]}]:
        return run, "the batch did not go on"
    return run, None if before else "the input was passed over"


def trials(folder: Path, words: list[str]) -> Iterator[tuple[str, str | None, list[tuple[Run, str | None]]]]:
    def wanted(title: str) -> bool:
        return not words or any(word in title for word in words)

    for case in (*PAGES, *ONTOLOGIES):
        if not wanted(case.title):
            continue
        file = folder / f"case{case.suffix}"
        maker = Process(target=write, args=(case, file))  # or this process's peak would count as its children's
        maker.start()
        maker.join()
        if case in PAGES:
            upload = capped(Path.cwd(), sys.executable, "-m", "benchmarks.limits", "--upload", str(file))
            runs = [extraction(folder, file.name, case.refusal), (upload, fault_of(upload, case.refusal))]
        else:
            run = capped(folder, ROLLER, "learn", "examples.jsonl", "-o", "typed.json", "--ontology", file.name)
            runs = [(run, fault_of(run, case.refusal))]
        file.unlink()
        yield case.title, case.refusal, runs
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for title, path, refusal in DOWNLOADS:
            if wanted(title):
                yield title, refusal, [extraction(folder, f"http://127.0.0.1:{server.server_port}/{path}", refusal)]
        server.shutdown()


def write(case: Case, file: Path) -> None:
    file.write_bytes(case.make())


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        _, kind, detail = self.path.split("/")
        moved = kind == "hops" and detail != "0"
        body = bomb(detail) if kind == "coding" else page()
        self.send_response(302 if moved else 200)
        self.send_header("Content-Type", "text/html")
        if moved:
            self.send_header("Location", f"/hops/{int(detail) - 1}")
        if kind == "coding":
            self.send_header("Content-Encoding", detail)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def upload(file: Path) -> int:
    status = 0
    for name, snapshot in read_path(file):
        if isinstance(snapshot, RollerError):
            print(snapshot, file=sys.stderr)
            status = 1
        else:
            sketch(document := Page.from_snapshot(snapshot, name))
            display_html(document, lambda key: key)
    return status


def main(words: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "a", "b")).mkdir(parents=True)
        with (folder / "examples.jsonl").open("w") as examples:
            for name in ("Lamp", "Rug", "Vase"):
                (folder / f"{name}.html").write_bytes(page(name=name))
                print(json.dumps({"page": f"{name}.html", "records": [{"name": name}]}), file=examples)
        subprocess.run(
            [ROLLER, "learn", "examples.jsonl", "-o", "rule.json"], cwd=folder, check=True, capture_output=True
        )
        print("| Case | Outcome | Seconds | Peak MB |\n|---|---|---|---|")
        count = failed = 0
        for title, refusal, runs in trials(folder, words):
            faults = [fault for _, fault in runs if fault]
            faults += ["wrote a file"] * (any(Path(scratch).rglob("out.html")) or Path("/out.html").exists())
            outcome = f"FAILED: {faults[0]}" if faults else "refused" if refusal else "works"
            seconds, megabytes = max(run.seconds for run, _ in runs), max(run.megabytes for run, _ in runs)
            print(f"| {title} | {outcome} | {seconds:.1f} | {megabytes} |", flush=True)
            count, failed = count + 1, failed + bool(faults)
    print(f"\n{count - failed} of {count} cases as they should be.")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(upload(Path(sys.argv[2])) if sys.argv[1:2] == ["--upload"] else main(sys.argv[1:]))
