"""A small shop to compare learners on, and learners that misbehave."""

import json
import os
import time
from pathlib import Path

from learner import Annotation, Dataset, Example, Ontology, Page, Record, Value
from learner.learners.roller.learner import RollerLearner

NAMES = ("Kettle", "Lamp", "Chair", "Desk", "Rug", "Vase", "Clock", "Stool", "Mirror", "Shelf")


def example(number, complete=True):
    name, price = NAMES[number], f"${11 + 7 * number}"
    html = f"<title>Shop</title><p>Welcome</p><div><h1>{name}</h1><p>Price: <b class=price>{price}</b></p></div>"
    record = Record({"name": [Value(name)], "price": [Value(price)]})
    return Example(Page(html, name=f"p{number}.html"), Annotation((record,), complete))


def dataset(examples):
    return Dataset(tuple(examples), Ontology.describing(example(0).annotation.records))


def shop(pages=8):
    return dataset(map(example, range(pages)))


def write_shop(folder, pages=8, file="examples.jsonl"):
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for page, annotation in shop(pages).labelled:
        (folder / page.name).write_text(page.html)
        lines.append(json.dumps({"page": page.name, "records": [record.plain() for record in annotation.records]}))
    (folder / file).write_text("\n".join(lines))
    return folder / file


class Spinner(RollerLearner):
    def learn(self, dataset, monitor):
        Path(os.environ["LABORATORY_PID"]).write_text(str(os.getpid()))
        sum(range(10**14))  # one call into C, which no signal handler or thread interrupts


class Sleeper(RollerLearner):
    def learn(self, dataset, monitor):
        Path(os.environ["LABORATORY_PID"]).write_text(str(os.getpid()))
        time.sleep(600)


class Glutton(RollerLearner):
    def learn(self, dataset, monitor):
        self.hoard = b"x" * 300_000_000
        time.sleep(600)


class Raiser(RollerLearner):
    def learn(self, dataset, monitor):
        raise KeyError("lost")


class Quitter(RollerLearner):
    def learn(self, dataset, monitor):
        print("goodbye", flush=True)
        os._exit(7)


class Memoriser(RollerLearner):
    """Flawless on any page that it has seen, and silent on the others."""

    needs_browser = False

    def learn(self, dataset, monitor):
        print("a learner may print")
        self.known = {page.html: list(annotation.records) for page, annotation in dataset.labelled}
        return self

    def extract(self, page):
        return self.known.get(page.html, [])


def install(folder):
    """Makes the folder a place in which the learners are found through their entry points."""
    about = folder / "misbehaving-1.dist-info"
    about.mkdir()
    (folder / "misbehaving.py").write_bytes(Path(__file__).read_bytes())
    (about / "METADATA").write_text("Name: misbehaving\nVersion: 1\n")
    classes = (Spinner, Sleeper, Glutton, Raiser, Quitter, Memoriser)
    lines = (f"{one.__name__.lower()} = misbehaving:{one.__name__}\n" for one in classes)
    (about / "entry_points.txt").write_text("[roller.learners]\n" + "".join(lines))
