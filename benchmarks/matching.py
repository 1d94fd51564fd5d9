"""Fits the weights of the evidence for `adapt`, and counts how often it fills a slot that the site lacks.

python -m benchmarks.matching BENCH [--fit] [--unseen]

BENCH has sites/, lists/ and redesigns/. A trial matches one site's columns to the slots that other sites have labelled:
its own old design, or sites of the same layout with slots of the same names. For each slot it is tried again without
the columns that hold the slot's values, as if the site lacked them. Every third list and one topic are kept unseen:
`--unseen` scores those, and no weight is fitted on them. `--fit` prints `WEIGHTS` for proposing/evidence.py.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.sites import unpacked
from learner import Dataset, load_examples
from learner.dataset.record import SlotPath, walk
from learner.learners.proposing.cells import Column
from learner.learners.proposing.evidence import WEIGHTS, evidence
from learner.learners.proposing.matching import Candidate, described, eligible, match
from learner.learners.proposing.standing import standings
from learner.learners.proposing.tables import Table, list_tables, page_table
from learner.learners.proposing.wanted import Wanted, wanted_slots

UNSEEN_TOPIC = "nbaplayer"
RIGHT, WRONG = 0.7, 0.3
"""A column with more of a slot's values than the first is right, and one with fewer than the second is wrong."""
LACKING = 0.25
"""The weight in the fit of a trial without the slot, beside 1 for a trial with it."""
SHARES = {"lists": 0.8, "other topics": 0.7, "own values": 0.3, "redesigns": 0.2}
"""How much each group of trials counts in the fit."""
LEAST = {
    "name": 2.8,
    "values": 2.0,
    "caption": 1.5,
    "other datatype": 2.0,
    "typed caption": 0.5,
    "other length": 0.4,
    "struck": 2.0,
    "price": 1.5,
    "part": 0.8,
    "sites": 0.7,
    "same cut": 1.5,
    "other cut": 0.6,
    "usual name": 1.0,
}
"""The least size of the weights that the bench has too few cases for."""
RIDGE = 0.0004
_Floats = NDArray[np.float64]


class Site:
    def __init__(self, folder: Path) -> None:
        about = json.loads((folder / "site.json").read_bytes())
        lines = (folder / "truth.jsonl").read_text("utf-8").splitlines()[:10]
        with TemporaryDirectory() as scratch:
            rows = (json.loads(line) for line in lines)
            located = (json.dumps(row | {"page": str(folder / "pages" / row["page"])}) for row in rows)
            (examples := Path(scratch, "examples.jsonl")).write_text("\n".join(located), "utf-8")
            self.dataset = load_examples(examples)
        self.name, self.is_redesign, self.topic = folder.name, "dates" in about, about.get("topic", "")
        self.truth = dict(self.dataset.labelled[self.is_redesign :])
        self.is_list = any(len(labels.records) > 1 for labels in self.truth.values())
        self._scores: dict[tuple[SlotPath, Column], float] = {}
        self._values = Counter(
            (path, page, text)
            for page, labels in self.truth.items()
            for record in labels.records
            for path, text in {(path, _bare(value.text)) for path, value in walk([record])}
        )

    @cached_property
    def slots(self) -> dict[SlotPath, Wanted]:
        """The slots as this site's first pages show them to another."""
        source = Dataset(self.dataset.examples[: 1 if self.is_redesign else 3], self.dataset.ontology)
        return {one.path: one for one in wanted_slots(source.ontology, [source]) if one.seen}

    @cached_property
    def bare_slots(self) -> list[Wanted]:
        """The slots as repair knows them once all values have changed: without their pages, and with none the same."""
        known = wanted_slots(self.dataset.ontology, known=[labels.records for _, labels in self.dataset.labelled[:3]])
        return [
            replace(one, seen=[replace(one.seen[0], values=frozenset({""}))]) for one in known if one.path in self.slots
        ]

    @cached_property
    def table(self) -> Table:
        """The table that holds the true values."""
        tables = list(list_tables(list(self.truth)))[:5] if self.is_list else [page_table(list(self.truth))]
        return max(
            tables,
            key=lambda table: sum(
                max((self.f1(path, table, one) for one in table.readings), default=0) for path in self.slots
            ),
        )

    @cached_property
    def candidates(self) -> list[Candidate]:
        return described(self.table)

    def f1(self, path: SlotPath, table: Table, column: Column) -> float:
        if (path, column) not in self._scores:
            pages = {row.page for row in table.rows}
            cells = {(cell.row, cell.page, _bare(cell.text)) for cell in column.cells}
            found = Counter((path, page, text) for _, page, text in cells)
            wanted = sum(count for (slot, page, _), count in self._values.items() if slot == path and page in pages)
            self._scores[path, column] = 2 * (found & self._values).total() / (found.total() + wanted)
        return self._scores[path, column]

    @cached_property
    def without(self) -> dict[SlotPath, list[Candidate]]:
        """For each slot that some column holds, the candidates if no column had its values."""
        result = {}
        for path in self.slots:
            scores = {one: self.f1(path, self.table, one) for one in self.table.readings}
            if right := [one for one in scores if scores[one] >= RIGHT]:
                table = Table(self.table.rows)
                others = (one for one in scores if scores[one] < WRONG)
                table.readings = [one for one in others if not any(one.overlaps(b) or one.repeats(b) for b in right)]
                kept = standings(table)
                result[path] = [
                    one._replace(standing=kept[one.column]) for one in self.candidates if one.column in kept
                ]
        return result


class Trial(NamedTuple):
    group: str
    site: Site
    sources: Sequence[Site]

    @property
    def slots(self) -> list[Wanted]:
        if not self.sources:
            return self.site.bare_slots
        shown = ([one.slots[path] for one in self.sources if path in one.slots] for path in self.site.slots)
        return [replace(some[0], seen=[seen for one in some for seen in one.seen]) for some in shown if some]


def _bare(text: str) -> str:
    return re.sub(r"\s", "", text).strip(":;,|·•–—-")


def trials(targets: Sequence[Site], known: Sequence[Site]) -> Iterator[Trial]:
    for site in targets:
        if site.is_redesign:
            yield Trial("redesigns", site, [site])
            continue
        if not site.topic:
            yield Trial("own values", site, [])
        others = [
            one
            for one in known
            if one is not site and not one.is_redesign and (one.topic, one.is_list) == (site.topic, site.is_list)
            if one.slots.keys() & site.slots.keys()
        ]
        random.Random(site.name).shuffle(others)
        group = "lists" if site.topic else "other topics"
        yield from (Trial(group, site, [one]) for one in others[:6])
        if len(others) > 2:
            yield from (
                Trial(f"{group}, 3 sources", site, others[at : at + 3]) for at in range(len(others) - 3, -1, -3)[:2]
            )


def outcomes(trial: Trial) -> Iterator[tuple[Wanted, str]]:
    """For each slot, what it was filled with, and whether it was filled when the site lacked it."""
    site, slots = trial.site, trial.slots
    filled = {
        one.wanted.path: site.f1(one.wanted.path, site.table, one.column) for one in match(site.candidates, slots)
    }
    for slot in slots:
        yield slot, "empty" if slot.path not in filled else "right" if filled[slot.path] > 0.5 else "wrong"
        if slot.path in site.without:
            is_filled = any(one.wanted is slot for one in match(site.without[slot.path], slots))
            yield slot, "lacking, filled" if is_filled else "lacking, left"


def choices(trial: Trial) -> Iterator[tuple[_Floats, list[bool], float]]:
    """The evidence for each option of a slot, which options are right, and the weight. The last option is no column."""
    site = trial.site
    for slot in (one for one in trial.slots if one.path in site.without):
        scores = {one.column: site.f1(slot.path, site.table, one.column) for one in eligible(slot, site.candidates)}
        best = max([RIGHT, *(score - 0.03 for score in scores.values())])
        for candidates, weight in ((site.candidates, 1), (site.without[slot.path], LACKING)):
            options = [one for one in candidates if one.column in scores and not RIGHT <= scores[one.column] < best]
            rows = [[amounts[name] for name in WEIGHTS] for amounts in (evidence(slot, *one) for one in options)]
            right = [scores[one.column] >= best for one in options]
            yield np.array([*rows, [0] * len(WEIGHTS)], float), [*right, not any(right)], weight


def fitted(every: Sequence[Trial]) -> dict[str, float]:
    """The weights under which the right options are likeliest. Each keeps its sign."""
    made = [(trial.group.partition(",")[0], *choice) for trial in every for choice in choices(trial)]
    sizes = Counter(group for group, *_ in made)
    amounts, right = np.vstack([one[1] for one in made]), np.concatenate([one[2] for one in made])
    owner = np.repeat(np.arange(len(made)), [len(one[2]) for one in made])
    shares = np.array([weight * SHARES[group] / sizes[group] for group, _, _, weight in made])

    def loss(weights: _Floats) -> tuple[float, _Floats]:
        odds = np.exp(amounts @ weights)
        total, good = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = amounts.T @ (shares[owner] * odds * (1 / total[owner] - right / good[owner]))
        return shares @ np.log(total / good) + RIDGE * weights @ weights, slope + 2 * RIDGE * weights

    least = {name: LEAST.get(name, 0.1) for name in WEIGHTS}
    bounds = [
        (None, None) if name == "base" else (least[name], None) if WEIGHTS[name] > 0 else (None, -least[name])
        for name in WEIGHTS
    ]
    found = minimize(loss, np.array([*WEIGHTS.values()]), jac=True, method="L-BFGS-B", bounds=bounds)
    return {name: round(float(weight), 1) for name, weight in zip(WEIGHTS, found.x, strict=True)}


def report(every: Sequence[Trial]) -> None:
    print("| Trials | Slots | Right | Wrong | Empty | Filled when lacking |\n|---|---|---|---|---|---|")
    for group in sorted({trial.group for trial in every}):
        counts = Counter(outcome for trial in every if trial.group == group for _, outcome in outcomes(trial))
        slots, lacking = counts["right"] + counts["wrong"] + counts["empty"], counts["lacking, filled"]
        shares = " | ".join(f"{counts[name] / slots:.1%}" for name in ("right", "wrong", "empty"))
        print(f"| {group} | {slots} | {shares} | {lacking / (lacking + counts['lacking, left']):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fit", action="store_true")
    mode.add_argument("--unseen", action="store_true")
    arguments = parser.parse_args()
    lists, others = (sorted(arguments.bench.glob(f"{kind}/*.tar.xz")) for kind in ("lists", "[rs]*s"))
    unseen = {*lists[2::3], *(one for one in others if UNSEEN_TOPIC in one.name)}
    with TemporaryDirectory() as scratch:
        sites = {one: Site(unpacked(one, scratch)) for one in lists + others if arguments.unseen or one not in unseen}
        every = list(trials([sites[one] for one in sites if (one in unseen) == arguments.unseen], list(sites.values())))
        if arguments.fit:
            print("WEIGHTS =", json.dumps(fitted(every), indent=4))
        else:
            report(every)


if __name__ == "__main__":
    main()
