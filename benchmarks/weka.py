"""Compares our base learners with Weka's on the same flattened tables. Needs a JDK and Debian's `weka`.

Each examples file gives one table: every node with its parent's features. The first pages train and the others test.
Nearly all nodes are of the null slot, so beside the plain accuracy stands the balanced one, the mean of each slot's.
The exit status is 1 if a learner's mean accuracy is over 2 points from Weka's, or our JRip is not 5 times as fast.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learner.dataset.examples.loading import load_examples
from learner.features.paper.text_stream import Numbers
from learner.features.paper.vectors import Link
from learner.learners.paper.arff import write_arff
from learner.learners.paper.base_learners import BASE_LEARNERS
from learner.learners.paper.learner import training_set
from learner.learners.paper.table import NULL, Table

WEKA = {
    "conjunctive-rule": "ConjunctiveRule",
    "decision-table": "DecisionTable",
    "jrip": "JRip",
    "nnge": "NNge",
    "part": "PART",
    "ridor": "Ridor",
}
POINTS = 2
SPEED_UP = 5


class Result(NamedTuple):
    accuracy: float
    balanced: float
    seconds: float

    @classmethod
    def of(cls, given: Numbers, test: Table, seconds: float) -> "Result":
        right = given == test.labels
        by_slot = [right[test.labels == slot].mean() for slot in np.unique(test.labels)]
        return cls(100 * float(right.mean()), 100 * float(np.mean(by_slot)), seconds)


def tables(examples: Path, training_pages: int) -> tuple[Table, Table]:
    table = training_set(load_examples(examples), (Link("parent", 0),))
    if len(table.nodes.offsets) <= training_pages:
        sys.exit(f"{examples}: it needs more than {training_pages} labelled pages")
    training = table.bindings[0] < table.nodes.offsets[training_pages]
    return table.part(training), table.part(~training)


def ours(name: str, training: Table, test: Table) -> Result:
    learner, fresh, start = BASE_LEARNERS[name], training.part(np.arange(len(training))), time.process_time()
    model = learner(fresh)
    seconds = time.process_time() - start
    slots = np.array([*(test.slots.index(line.slot) for line in model.lines), NULL])
    return Result.of(slots[model.outcomes(test)], test, seconds)


def wekas(name: str, training: Table, test: Table, jar: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "training.arff"), Path(folder, "test.arff")
        with paths[0].open("w", encoding="utf-8") as first, paths[1].open("w", encoding="utf-8") as second:
            write_arff(training, first, balancing="weights" if name == "decision-table" else "copies")
            write_arff(test, second, balancing="none")
        program = Path(__file__).with_name("WekaRun.java")
        command = ["java", "-Xmx4g", "-cp", jar, program, f"weka.classifiers.rules.{WEKA[name]}", *paths]
        seconds, *given = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout.split()
    return Result.of(np.array(list(map(int, given))), test, float(seconds))


def show(table: str, name: str, our: Result, their: Result) -> None:
    figures = (f"{ours:.2f} / {theirs:.2f}" for ours, theirs in zip(our, their, strict=True))
    print(f"| {table} | {name} | {' | '.join(figures)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="+", type=Path, help="examples files, each of one template")
    parser.add_argument("--train", type=int, default=6, help="how many pages train")
    parser.add_argument("--base-learner", action="append", choices=WEKA)
    parser.add_argument("--jar", default="/usr/share/java/weka.jar")
    arguments = parser.parse_args()
    print("| Table | Base learner | Accuracy, ours / Weka's | Balanced | CPU seconds |\n|---|---|---|---|---|")
    results = defaultdict(list)
    for examples in arguments.examples:
        training, test = tables(examples, arguments.train)
        title = f"{examples.stem}, {len(training)} x {2 * len(training.bins.names)}"
        for name in arguments.base_learner or WEKA:
            results[name].append((ours(name, training, test), wekas(name, training, test, arguments.jar)))
            show(title, name, *results[name][-1])
    missed = []
    for name, pairs in results.items():
        our, their = map(Result._make, np.mean(pairs, axis=0))
        show("mean", name, our, their)
        if max(abs(our.accuracy - their.accuracy), abs(our.balanced - their.balanced)) > POINTS:
            missed.append(f"{name} is more than {POINTS} points from Weka's")
        if name == "jrip" and their.seconds < SPEED_UP * our.seconds:
            missed.append(f"jrip is not {SPEED_UP} times as fast as Weka's")
    print(*missed, sep="\n", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
