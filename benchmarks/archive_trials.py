"""The trials of `benchmarks.archives`, which need Django to be set up."""

import io
import json
import random
import re
import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator import first_start
from annotator.archives.exporting import export_project
from annotator.archives.importing import import_project
from annotator.labelling.from_records import SetRecords
from annotator.models import Project
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import store_page
from annotator.services.projects import create_project, delete_project
from annotator.services.rules import results
from annotator.services.rules.datasets import dataset_of
from annotator.services.rules.learning import learn_version
from annotator.services.studio import annotations
from benchmarks import shop
from learner import Monitor
from learner.dataset.export import FORMATS
from learner.dataset.record import walk
from learner.errors import RollerError
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.snapshot import Resource, Snapshot

GOODS = Path(__file__).parents[1] / "tests" / "fixtures" / "earlier" / "archive-1" / "goods.roller.zip"
_ODD_VALUES: tuple[Any, ...] = (None, 0, -1, 1, 2, 99, 10**30, 1e308, "", "x", "<b>\0", [], {}, True)


def _imported(file: IO[bytes]) -> Project:
    return import_project(file, "the archive", first_start.owner()).project


def _contents(project: Project) -> dict[str, Any]:
    assert project.first_site.live_rule
    return {
        "labels": [(page.name, page.html, said) for page, said in dataset_of(project.first_site).labelled],
        "records": list(results.extractions_of(project.first_site.live_rule)),
        "scores": (project.first_site.live_rule.validation, bytes(project.first_site.live_rule.body)),
    }


def round_trip(site: Path) -> bool:
    project = create_project(first_start.owner(), site.name)
    add_slots(project, ", ".join(json.loads((site / "site.json").read_bytes())["slots"]))
    for number, row in enumerate(map(json.loads, (site / "truth.jsonl").read_bytes().splitlines())):
        snapshot = snapshot_from_bytes((site / "pages" / row["page"]).read_bytes(), row["page"], url=row.get("url"))
        if (page := store_page(project.first_site, row["page"], snapshot)) and number < 3:
            annotations.edit(page, 0, [SetRecords(row["records"], [], True)])
    learn_version(project.first_site, Monitor())
    export_project(project, file := io.BytesIO())
    before, copy = _contents(project), _imported(file)
    differing = [name for name, one in _contents(copy).items() if one != before[name]]
    learn_version(copy.first_site, Monitor())
    differing += [f"{name} on learning again" for name, one in _contents(copy).items() if one != before[name]]
    labels = sum(1 for _, _, said in before["labels"] for _ in walk(said.records))
    records = sum(len(one.records) for one in before["records"])
    verdict = f"DIFFERENT {', '.join(differing)}" if differing else "the same"
    print(f"{site.name}: {copy.pages.count()} pages, {labels} labels, {records} records: {verdict}", flush=True)
    return not differing


def _measured(work: Callable[[], object]) -> str:
    """Tracing memory slows the work down, so it is done twice."""
    queries = Counter[str]()

    def counting(execute: Callable[..., Any], *statement: Any) -> Any:
        queries.update(["all"])
        return execute(*statement)

    started = time.process_time()
    with connection.execute_wrapper(counting):
        work()
    seconds = time.process_time() - started
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{queries.total():,} queries, {seconds:.1f} CPU s, {peak / 1e6:.0f} MB at most"


def cost(pages: int) -> bool:
    """Each page has a record, 20 kB of text and an image of 10 kB of its own."""
    project, chance = create_project(first_start.owner(), "Large"), random.Random(0)
    add_slots(project, ", ".join(shop.product(0)))
    for number in range(pages):
        html = f"{shop.detail_page(number)}<!--{chance.randbytes(10_000).hex()}-->"
        image = {f"https://shop.example/{number}.png": Resource("image/png", chance.randbytes(10_000))}
        page = store_page(project.first_site, f"{number}.html", Snapshot(html, resources=image))
        if page and number < 3:
            annotations.edit(page, 0, [SetRecords([shop.product(number)], [], True)])
    learn_version(project.first_site, Monitor())
    with tempfile.TemporaryFile() as file:

        def export() -> None:
            file.truncate(file.seek(0))
            export_project(project, file)

        print(f"{pages:,} pages, export: {_measured(export)}; an archive of {file.tell() / 1e6:.0f} MB")
        print(f"{pages:,} pages, import: {_measured(lambda: _imported(file))}", flush=True)
    return _contents(Project.objects.latest("id")) == _contents(project)


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each field, and the first item of each list, with what holds it."""
    for key in value if isinstance(value, dict) else range(len(value[:1])) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _with_a_changed_value(chance: random.Random) -> tuple[IO[bytes], str]:
    with ZipFile(GOODS) as original, ZipFile(file := io.BytesIO(), "w") as changed:
        chosen = chance.choice(original.namelist()[:-1])
        for name in original.namelist():
            lines = original.read(name).splitlines()
            if name == chosen:
                entry = json.loads(lines[at := chance.randrange(len(lines))])
                holder, key = chance.choice(list(_places(entry)))
                alike = [one for one in _ODD_VALUES if type(one) is type(holder[key]) and one != holder[key]]
                holder[key] = chance.choice(alike if alike and chance.random() < 0.8 else _ODD_VALUES)
                lines[at], change = json.dumps(entry).encode(), f"{name}:{at + 1} {key}={holder[key]!r}"
            changed.writestr(name, b"\n".join(lines))
    return file, change


def _routes(patterns: list[Any], prefix: str = "/") -> Iterator[str]:
    for one in patterns:
        route = prefix + str(one.pattern)
        yield from _routes(one.url_patterns, route) if isinstance(one, URLResolver) else [route]


def _addresses(project: Project, chance: random.Random) -> Iterator[str]:
    pages = list(project.pages.values_list("id", flat=True))
    for route in _routes(get_resolver().url_patterns):
        things = {"project_id": project.pk, "page_id": chance.choice(pages), "kind": chance.choice(list(FORMATS))}
        for number in (1, 2, 3) if ":number" in route else (0,):
            filled = things | {"format": things["kind"], "number": number}
            if "project_id" in route and set(names := re.findall(r":(\w+)>", route)) <= set(filled):
                yield re.sub(r"<[^>]+>", "{}", route).format(*map(filled.get, names))


def changed_values(count: int) -> bool:
    client, outcomes = Client(headers={"Host": "localhost"}), Counter[str]()
    client.force_login(first_start.owner())
    for seed in range(count):
        file, change = _with_a_changed_value(chance := random.Random(seed))
        address = "the import"
        try:
            project = _imported(file)
            for address in _addresses(project, chance):
                client.get(address, {"show": "changes"}).getvalue()
            delete_project(project)
            outcomes["imported"] += 1
        except Exception as error:
            if isinstance(error, RollerError) and not Project.objects.filter(name="").exists():
                outcomes["refused"] += 1
            else:
                outcomes["failed"] += 1
                print(f"{change}: {address}: {error!r}"[:300], flush=True)
    print(f"{count} archives with a changed value: {', '.join(f'{n} {what}' for what, n in outcomes.items())}")
    return not outcomes["failed"]
