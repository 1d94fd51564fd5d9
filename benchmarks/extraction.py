"""The default learner's accuracy and speed beside its peers', as Markdown. `make bench` sets the peers up and runs it.

python -m benchmarks.extraction BENCH PEERS_PYTHON [accuracy] [peers] [speed]
"""

import argparse
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.growth import ROLLER
from benchmarks.sites import unpacked

SETTINGS = {
    "Three example pages": ["sites"],
    "One example page": ["sites", "--train", "1"],
    "Two records on one page, three unlabelled pages": ["sites", "--train", "1", "--first", "2", "--unlabelled", "3"],
    "Two pages, and one click on a third": ["sites", "--train", "2", "--begun", "1"],
    "Three pages, then the classes are renamed": ["sites", "--redesign"],
    "Three records of a list": ["lists"],
    "A list, then the site is really rebuilt": ["redesigns"],
    "The invented hard cases": ["cases"],
}
MEMORY = 6 * 2**30
QUICK = ["sites", "--test", "10", "--splits", "1"]


class Bench:
    def __init__(self, folder: Path, peers_python: Path) -> None:
        self.folder = folder.resolve()
        peer = f"{peers_python.absolute()} -B {self.folder / 'peers.py'}"
        self.tools = {name: f"{peer} {name}" for name in ("scrapely", "autoscraper", "mlscraper")}
        self.tools["parsel"] = f"{sys.executable} -B {self.folder / 'peers.py'} parsel"
        self.tools["roller"] = ROLLER

    def run(self, script: str, *arguments: str) -> str:
        def cap_memory() -> None:  # mlscraper would take all there is
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

        command = [sys.executable, "-B", script, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, preexec_fn=cap_memory).stdout

    def score(self, tool: str, arguments: list[str], jobs: int = 2) -> list[dict[str, Any]]:
        with tempfile.NamedTemporaryFile() as runs:
            self.run("score.py", *arguments, "--tool", self.tools[tool], "--jobs", str(jobs), "--json", runs.name)
            found: list[dict[str, Any]] = json.load(runs)
        return found


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def figures(runs: list[dict[str, Any]]) -> list[str]:
    means = (statistics.fmean(run[key] for run in runs) for key in ("f1", "precision", "record_f1"))
    return [*(f"{int(mean * 1000) / 1000:.3f}" for mean in means), f"{sum(bool(r['error']) for r in runs)}/{len(runs)}"]


def accuracy(bench: Bench) -> None:
    header("Setting", "Tool", "F1", "Precision", "Whole records", "Failed runs")
    for name, arguments in SETTINGS.items():
        for tool in ("roller", "scrapely"):
            row(name if tool == "roller" else "", tool, *figures(bench.score(tool, arguments)))


def peers(bench: Bench) -> None:
    header("Tool", "F1", "Precision", "Whole records", "Failed runs")
    for tool in ("roller", "scrapely", "autoscraper", "mlscraper"):
        row(tool, *figures(bench.score(tool, QUICK)))


def speed(bench: Bench) -> None:
    tools = ("scrapely", "roller")
    header("", *tools)
    times = [_command_times(bench, tool) for tool in tools]
    row("`learn` from three pages, median site", *(f"{statistics.median(learning):.2f} s" for learning, _ in times))
    row("`learn`, slowest site", *(f"{max(learning):.2f} s" for learning, _ in times))
    row("`extract` of one page, median site", *(f"{statistics.median(one):.3f} s" for _, one in times))
    options = [word for tool in ("parsel", *tools) for word in ("--tool", bench.tools[tool])]
    costs = re.findall(r"= +(\S+) ms a page, +(\S+) x", bench.run("speed.py", "sites", "--megabytes", "6", *options))
    row(f"CPU a page (parsel's tree alone: {costs[0][0]} ms)", *(f"{ms} ms, {ratio} ×" for ms, ratio in costs[1:]))


def _command_times(bench: Bench, tool: str) -> tuple[list[float], list[float]]:
    """CPU seconds of whole commands on each site: learning once, and the best of three extractions."""

    def timed(*words: object) -> float:
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*bench.tools[tool].split(), *map(str, words)], check=True, capture_output=True, timeout=300)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start

    learning, extracting = [], []
    for archive in sorted((bench.folder / "sites").glob("*.tar.xz")):
        with tempfile.TemporaryDirectory() as scratch:
            pages = unpacked(archive, scratch) / "pages"
            lines = (pages.parent / "truth.jsonl").read_bytes().splitlines()
            (pages / "examples.jsonl").write_bytes(b"\n".join(lines[:3]))
            learning.append(timed("learn", pages / "examples.jsonl", "-o", pages / "rule.json"))
            page = pages / json.loads(lines[3])["page"]
            extracting.append(min(timed("extract", pages / "rule.json", page, "--format", "jsonl") for _ in range(3)))
    return learning, extracting


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, peers, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with score.py, speed.py, peers.py, sites and cases")
    parser.add_argument("peers_python", type=Path, help="a Python that has the peers")
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](Bench(arguments.bench, arguments.peers_python))


if __name__ == "__main__":
    main()
