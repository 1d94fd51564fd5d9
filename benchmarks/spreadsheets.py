"""Whether examples in a spreadsheet teach what the same examples in JSON Lines do.

    python -m benchmarks.spreadsheets SITE...

A site is a folder with truth.jsonl and pages/. Its first pages are written as JSON Lines, as CSV, as a workbook of text
and as a workbook whose numbers and dates are typed as Excel would; the rules are then compared on the next pages.
"""

import csv
import json
import re
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from openpyxl import Workbook

from learner import Monitor, learn, load_examples
from learner.dataset.page.text import squeezed
from learner.dataset.record import walk

EXAMPLES, TESTS = 3, 7
Line = dict[str, Any]


class Quiet(Monitor):
    def warn(self, message: str) -> None:
        pass


def rows_of(lines: list[Line]) -> Iterator[list[str]]:
    slots = list(dict.fromkeys(slot for line in lines for record in line["records"] for slot in record))
    yield ["page", "page url", *slots]
    for line in lines:
        for record in line["records"]:
            yield [line["page"], line.get("url") or "", *("\n".join(record.get(slot, ())) for slot in slots)]


def as_excel_takes(text: str) -> object:
    if re.fullmatch(r"-?[$£]?\d{1,3}(,?\d{3}){0,4}(\.\d+)?", text):
        return float(re.sub("[$£,]", "", text))
    for form in ("%d %B %Y", "%B %d, %Y", "%b %d, %Y", "%m/%d/%Y", "%m-%d-%Y", "%Y-%m-%d", "%B %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return text


def write(lines: list[Line], path: Path) -> None:
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(line | {"complete": path.stem == "all"}) + "\n" for line in lines))
    elif path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows_of(lines))
    else:
        workbook = Workbook()
        for row in rows_of(lines):
            workbook.worksheets[0].append(list(map(as_excel_takes, row)) if path.stem == "typed" else row)
        workbook.save(path)


def trial(lines: list[Line], folder: Path, verbose: bool) -> Iterator[tuple[str, Counter[str]]]:
    write(lines[EXAMPLES:], folder / "all.jsonl")
    tests = load_examples(folder / "all.jsonl").labelled
    truth = Counter((n, s, squeezed(v.text)) for n, (_, one) in enumerate(tests) for s, v in walk(one.records))
    for complete, reference in ((True, "all.jsonl"), (False, "some.jsonl")):
        expected: Any = None
        for name in (reference, "text.csv", "text.xlsx", "typed.xlsx"):
            write(lines[:EXAMPLES], folder / name)
            warnings: list[str] = []
            dataset = load_examples(folder / name, complete=complete, warn=warnings.append)
            rule = learn(dataset, monitor=Quiet())
            records = [rule.extract(page).records for page, _ in tests]
            plain = [[record.plain() for record in some] for some in records]
            labels = Counter((p.name, s, v.text) for p, one in dataset.labelled for s, v in walk(one.records))
            expected = expected or (plain, labels)
            found = Counter((n, s, squeezed(v.text)) for n, some in enumerate(records) for s, v in walk(some))
            if verbose and complete and labels != expected[1]:
                print(name, *warnings[:4], list(labels - expected[1])[:4], list(expected[1] - labels)[:4], sep="\n  ")
            yield (
                f"{name}, {'complete' if complete else 'not complete'}",
                Counter(
                    sites=1,
                    same=int(plain == expected[0]),
                    labels=labels.total(),
                    other_labels=(labels - expected[1]).total(),
                    right=(found & truth).total(),
                    wrong=(found - truth).total(),
                    missed=(truth - found).total(),
                ),
            )


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--verbose", action="store_true", help="show the labels that differ")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    for site in arguments.sites:
        lines = [json.loads(line) for line in (site / "truth.jsonl").read_bytes().splitlines()]
        lines = [line | {"page": str(site.resolve() / "pages" / line["page"])} for line in lines if line["records"]]
        if any(isinstance(one[0], dict) for line in lines for record in line["records"] for one in record.values()):
            continue
        with TemporaryDirectory() as folder:
            for form, counts in trial(lines[: EXAMPLES + TESTS], Path(folder), arguments.verbose):
                totals.setdefault(form, Counter()).update(counts)
                if not counts["same"] or (arguments.verbose and "jsonl" in form):
                    print(site.name, form, dict(counts), flush=True)
    for form, counts in totals.items():
        print(f"{form}: {', '.join(f'{count} {name}' for name, count in counts.items())}")
    return int(any(counts["same"] < counts["sites"] for form, counts in totals.items() if form.startswith("text")))


if __name__ == "__main__":
    sys.exit(main())
