"""How time and memory grow with ten times the records on a page, and ten times the pages. Run it with no arguments.

Every figure is of a whole `roller` command on invented pages: its CPU seconds and its peak memory.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROLLER = str(Path(sys.executable).with_name("roller"))
WORDS = ["amber", "birch", "copper", "dune", "ember", "flint", "grove", "heath", "iris", "juniper", "kelp", "larch"]
LAYOUTS = {
    "table": (
        "<table><tr><th>Name</th><th>Stock</th><th>Price</th></tr>{}</table>",
        "<tr><td><a href='/p'>{name}</a></td><td>{stock}</td><td>{price}</td></tr>",
    ),
    "lines": ("<p>{}</p>", "<b>{name}</b> {stock} left, at {price}<br>"),
}


def write_page(folder: Path, layout: str, number: int, count: int) -> dict[str, object]:
    dice = random.Random(number)
    records = [
        {
            "name": f"{' '.join(dice.sample(WORDS, 2))} {dice.randrange(10**6)}",
            "stock": str(dice.randrange(50)),
            "price": f"${dice.randrange(500)}.{dice.randrange(10, 99)}",
        }
        for _ in range(count)
    ]
    frame, row = LAYOUTS[layout]
    path = folder / f"{number // 1000}" / f"{number}.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<title>Stock</title><h1>Stock</h1>{frame.format(''.join(row.format(**one) for one in records))}")
    return {"page": str(path), "records": records}


def measured(*arguments: object) -> str:
    process = subprocess.Popen([ROLLER, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"roller {arguments[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def learn(folder: Path, layout: str, pages: int, records: int) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(write_page(folder / "pages", layout, number, records)) + "\n" for number in range(pages))
    with (folder / "examples.jsonl").open("w") as examples:
        examples.writelines(lines)
    return measured("learn", folder / "examples.jsonl", "-o", folder / "rule.json")


def main() -> None:
    print("| Command | Input | Ten times as much |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        for layout in LAYOUTS:
            sizes = (small / layout, 1000), (large / layout, 10_000)
            print(
                f"| `learn`, a page of 1,000 records ({layout})",
                *(learn(f, layout, 1, n) for f, n in sizes),
                sep=" | ",
                end=" |\n",
            )
            costs = (measured("extract", f / "rule.json", f / "pages", "--details") for f, _ in sizes)
            print(f"| `extract --details`, that page ({layout})", *costs, sep=" | ", end=" |\n")
        print(
            "| `learn`, 10 pages of 20 records",
            learn(small, "table", 10, 20),
            learn(large, "table", 100, 20),
            sep=" | ",
            end=" |\n",
        )
        for folder, count in ((small, 10_000), (large, 100_000)):
            for number in range(count):
                write_page(folder / "many", "table", number, 5)
        costs = (measured("extract", small / "rule.json", folder / "many") for folder in (small, large))
        print("| `extract`, 10,000 pages of 5 records", *costs, sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
