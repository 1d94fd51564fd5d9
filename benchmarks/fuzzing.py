"""Damages rules and files of examples at random. Anything but a result or a RollerError is a finding.

    python -m benchmarks.fuzzing [rules | jsonl | csv | xlsx]... [--seconds N] [--seed N] [--keep DIR]

A rule that still loads is also explained, run, checked and exported. Examples that still load are learnt from.
"""

import copy
import io
import json
import os
import signal
import sys
import time
import traceback
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from zipfile import ZipFile

import msgspec
from lxml import etree
from openpyxl import load_workbook

from learner import Dataset, Extraction, Monitor, Page, RollerError, learn, load_examples, load_rule
from learner.commands import explain
from learner.dataset.annotation import LinkLabels
from learner.dataset.examples.json_lines import encode_examples
from learner.dataset.export import write
from learner.dataset.pinning import pinned
from learner.dataset.sources import Sources, Unreadable, is_url
from learner.feeds.checking import Checker
from learner.learners.factory import OWN
from learner.rules.rule_file import encode_rule

CASES = Path(__file__).parents[1] / "tests" / "fixtures" / "cases"
SITES = ("nested-records", "parts-of-a-text", "many-values", "links-and-images", "which-price", "shared-heading")
HANG_SECONDS = 5
TEXTS = (
    *("", " ", "*", "-", ".", "..", "a.b", "\\", '"', "'", '"]', "\0", "\n", "\ud800", ":is(", "(", "[", "<word>", "²"),
    *("#text", "/", "~2", "=1", "9" * 5000, "1e999", "NaN", "9.9E+29", "31/02/2020", "25:61", "page", "record", "url"),
    *("complete", "A1:XFD1048576", "A0", "file:///", "http://[", "a" * 300, "{0}", "%s", "İß"),
)
ODD: tuple[Any, ...] = (*TEXTS, -1, 0, 1, 2, 99, 10**6, 10**30, -0.5, 1e308, float("nan"), True, None, [], {}, [[]])


class Hang(BaseException):
    pass


class Quiet(Monitor):
    def warn(self, message: str) -> None:
        pass


def places(data: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def damaged_json(data: Any, dice: Random) -> Any:
    """Mostly in ways that keep the types right, as the others never get past the reader."""
    data = copy.deepcopy(data)
    for _ in range(dice.choice((1, 1, 2, 3))):
        if not (spots := list(places(data))):
            break
        key = dice.choice(sorted({str(key) for _, key in spots}))  # or long lists would take all the damage
        holder, key = dice.choice([spot for spot in spots if str(spot[1]) == key])
        alike = [one[at] for one, at in spots if type(one[at]) is type(holder[key])]
        odd = [one for one in ODD if type(one) is type(holder[key])]
        if (kind := dice.randrange(8)) == 0:
            del holder[key]
        elif kind == 1 and isinstance(holder, list):
            holder += copy.deepcopy(holder)
        else:
            holder[key] = copy.deepcopy(dice.choice((ODD, alike, alike, odd or ODD, odd or ODD)[kind % 5]))
    return data


def damaged_bytes(body: bytes, dice: Random) -> bytes:
    for _ in range(dice.randint(1, 4)):
        at, other = dice.randrange(len(body) + 1), dice.randrange(len(body) + 1)
        text = dice.choice(TEXTS).encode(errors="replace")
        piece = dice.choice((b"", dice.randbytes(1), body[other : other + 60], text, b",", b";", b"\n"))
        body = body[:at] + piece + body[at + dice.choice((0, 1, 8, 80)) :]
    return body


def damaged_csv(body: bytes, dice: Random) -> bytes:
    if dice.random() < 0.4:
        return damaged_bytes(body, dice)
    rows = [line.split(",") for line in body.decode().splitlines()]
    for _ in range(dice.randint(1, 5)):
        row = dice.choice((rows[0], dice.choice(rows)))
        row[dice.randrange(len(row))] = dice.choice((dice.choice(TEXTS), dice.choice(dice.choice(rows)), ""))
    return "\n".join(map(",".join, rows)).encode(errors="replace")


def damaged_workbook(body: bytes, dice: Random) -> bytes:
    if dice.random() < 0.1:
        return damaged_bytes(body, dice)
    archive, file = ZipFile(io.BytesIO(body)), io.BytesIO()
    target = dice.choice([*archive.namelist(), *["xl/worksheets/sheet1.xml"] * 20])
    root = etree.fromstring(archive.read(target))
    for _ in range(dice.randint(1, 4)):
        elements = list(root.iter())
        tag = dice.choice(sorted({str(one.tag) for one in elements}))
        element = dice.choice([one for one in elements if one.tag == tag])
        text = dice.choice(
            [*(one for one in TEXTS if one.isprintable()), "-1", "0", "1", "99999999", "n", "b", "d", "e"]
        )
        if element.attrib and dice.random() < 0.5:
            element.set(dice.choice(element.keys()), text)
        elif dice.random() < 0.3:
            element.clear()
        else:
            element.text = text
    with ZipFile(file, "w") as changed:
        for name in archive.namelist():
            changed.writestr(name, etree.tostring(root) if name == target else archive.read(name))
    return file.getvalue()


def dataset_of(site: str, folder: Path) -> Dataset:
    lines = [json.loads(line) for line in (CASES / site / "truth.jsonl").read_bytes().splitlines()[:2]]
    for line in lines:
        (folder / f"{site}{line['page']}").write_bytes((CASES / site / "pages" / line["page"]).read_bytes())
    (folder / "seed.jsonl").write_text(json.dumps([line | {"page": site + line["page"]} for line in lines]))
    return load_examples(folder / "seed.jsonl")


def with_links_and_types(dataset: Dataset) -> Dataset:
    changed, ontology = msgspec.structs.replace, dataset.ontology
    kinds = ("price", "date", "url", "integer", "boolean")
    slots = tuple(changed(slot, datatype=kinds[n % len(kinds)]) for n, slot in enumerate(ontology.root.slots))
    examples = []
    for example in dataset.examples:
        page = Page(example.page.html + "<a href=2.html rel=next>Onward</a>", "https://shop.example/1.html")
        assert example.annotation
        examples.append(replace(example, page=page, annotation=changed(example.annotation, links=LinkLabels("Onward"))))
    return Dataset(tuple(examples), changed(ontology, root=changed(ontology.root, slots=slots)))


Trial = tuple[bytes, Callable[[Path], None]]


def rule_trials(datasets: list[Dataset], dice: Random) -> Iterator[Trial]:
    def use(path: Path) -> None:
        rule = load_rule(path)
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")):
            explain.run(Namespace(rule=path))
        extraction, checker = rule.extract(page), Checker(rule)
        for template in rule.templates:
            if template.links:
                template.links.next_page(page)
                template.links.detail_pages(page, extraction.records)
        checker.add(extraction)
        checker.verdict()
        for format in ("jsonl", "csv", dice.choice(("turtle", "rdfxml", "jsonld", "xlsx"))):
            write(format, [extraction.located(page)], rule.ontology, io.BytesIO(), details=True)
        encode_rule(rule)

    tasks = [(name, one) for name in OWN for one in [*datasets, with_links_and_types(datasets[3])]]
    seeds = [(json.loads(encode_rule(learn(one, name, monitor=Quiet()))), one.examples[0].page) for name, one in tasks]
    while True:
        data, page = dice.choice(seeds)
        whole = dice.random() < 0.95
        yield (
            json.dumps(damaged_json(data, dice)).encode() if whole else damaged_bytes(json.dumps(data).encode(), dice),
            use,
        )


def use_examples(path: Path) -> None:
    encode_rule(learn(load_examples(path, warn=Quiet().warn), monitor=Quiet()))


def named(dataset: Dataset) -> Dataset:
    """With the pages named as they are beside the file."""
    examples = (replace(one, page=Page(one.page.html, name=Path(one.page.name).name)) for one in dataset.examples)
    return Dataset(tuple(examples), dataset.ontology)


def line_trials(datasets: list[Dataset], dice: Random) -> Iterator[Trial]:
    seeds = []
    for dataset in datasets:
        lines = [json.loads(line) for line in encode_examples(pinned(named(dataset)).examples).splitlines()]
        slot, [pin, *_] = next(iter(lines[1]["locators"][0].items()))
        extras = {
            "rejected": [{"slot": [slot], "locator": pin}],
            "absent": [[slot]],
            "links": {"next": pin, "detail": [pin]},
        }
        seeds += [lines, [lines[0] | extras | {"complete": False, "url": "https://shop.example/"}, lines[1]]]
    while True:
        body = "\n".join(map(json.dumps, damaged_json(dice.choice(seeds), dice))).encode()
        yield body if dice.random() < 0.8 else damaged_bytes(body, dice), use_examples


def table_trials(datasets: list[Dataset], dice: Random, format: str) -> Iterator[Trial]:
    seeds = []
    for dataset in map(named, datasets):
        extractions = [Extraction(page.name, None, list(one.records[:3])) for page, one in dataset.labelled]
        write(format, extractions, dataset.ontology, file := io.BytesIO())
        if format == "xlsx":
            workbook = load_workbook(file)
            sheet = workbook.worksheets[0]
            sheet.append([None, None, 9, datetime(2020, 5, 3), 9.5, True, "=1+1"])
            sheet["D2"].hyperlink = "a.html"
            sheet.merge_cells("A2:A3")
            workbook.save(file := io.BytesIO())
        seeds.append(file.getvalue())
    while True:
        yield (damaged_csv if format == "csv" else damaged_workbook)(dice.choice(seeds), dice), use_examples


def fuzz(trials: Iterator[Trial], path: Path, seconds: float, keep: Path | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    next(trials)  # which makes the seeds
    end = time.process_time() + seconds
    while time.process_time() < end:
        body, use = next(trials)
        path.write_bytes(body)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
            use(path)
            outcome = "used"
        except RollerError as error:
            outcome = "refused" if str(error) else "found: a refusal without a message"
        except (Exception, Hang) as error:
            frames = [one for one in traceback.extract_tb(error.__traceback__) if "/learner/" in one.filename]
            outcome = f"found: {type(error).__name__} in {Path(frames[-1].filename).name}, {frames[-1].name}"
            if not counts[outcome]:
                print(outcome, frames[-1].lineno, ascii(error)[:200], flush=True)
                if keep:
                    (keep / f"{frames[-1].name}-{type(error).__name__}{path.suffix}").write_bytes(body)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        counts[outcome] += 1
    return counts


def hang(*_: object) -> None:
    raise Hang


def read_inside(scratch: Path) -> Callable[..., Iterator[Page | Unreadable]]:
    """Damage can make any address or path of a page's name. None is fetched, and nothing is read outside `scratch`."""
    read = Sources.read

    def confined(sources: Sources, location: str, folder: Path | None = None) -> Iterator[Page | Unreadable]:
        path = Path(os.path.normpath((folder or Path.cwd()) / location))
        if is_url(location) or location.startswith("~") or scratch not in path.parents:
            return iter([Unreadable(location, "it lies outside the trial")])
        return read(sources, location, folder)

    return confined


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=["rules", "jsonl", "csv", "xlsx"])
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the first file of each finding")
    arguments, failed = parser.parse_args(), False
    signal.signal(signal.SIGVTALRM, hang)
    with TemporaryDirectory() as scratch, patch.object(Sources, "read", read_inside(Path(scratch))):
        datasets = [dataset_of(site, Path(scratch)) for site in SITES]
        for reader in arguments.readers:
            dice = Random(arguments.seed)
            make = {"rules": rule_trials, "jsonl": line_trials}.get(reader)
            trials = make(datasets, dice) if make else table_trials(datasets, dice, reader)
            counts = fuzz(trials, Path(scratch, f"damaged.{reader}"), arguments.seconds, arguments.keep)
            print(f"{reader}: {counts.total()} files", *(f"{n} {what}" for what, n in counts.most_common()), sep="; ")
            failed |= any(outcome.startswith("found") for outcome in counts)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
