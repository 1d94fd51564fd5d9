"""The same job on the command line. Each figure is of a whole `roller` command."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.meter import Cost
from benchmarks.stock import Shape

ROLLER = str(Path(sys.executable).with_name("roller"))


def command_costs(shape: Shape, folder: Path) -> list[Cost]:
    (pages := folder / "pages").mkdir()
    lines = []
    for number in range(shape.pages):
        html, records = shape.page(number)
        (pages / f"{number:04}.html").write_text(html)
        lines.append({"page": f"pages/{number:04}.html", "records": records})
    two = {"page": lines[0]["page"], "records": shape.page(0)[1][:2], "complete": False}
    unlabelled = [{"page": line["page"]} for line in lines[1:]]
    for name, examples in (("all", lines), ("two", [two, *unlabelled])):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in examples))
    costs = [
        _measured("learn from two records", "learn", folder / "two.jsonl", "-o", folder / "two.json"),
        _measured("extract", "extract", folder / "two.json", pages, "-o", folder / "found.jsonl"),
        _measured("extract to CSV", "extract", folder / "two.json", pages, "-o", folder / "found.csv"),
        _measured("learn from all", "learn", folder / "all.jsonl", "-o", folder / "all.json"),
        _measured("evaluate", "evaluate", folder / "all.jsonl"),
    ]
    for line, found in zip(lines, (folder / "found.jsonl").read_text().splitlines(), strict=True):
        assert [{slot: text for slot, (text,) in one.items()} for one in json.loads(found)["records"]] == line[
            "records"
        ]
    return costs


def _measured(step: str, *arguments: object) -> Cost:
    process = subprocess.Popen([ROLLER, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, f"{step} failed"
    return Cost(step, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)
