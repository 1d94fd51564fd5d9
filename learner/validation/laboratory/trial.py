"""Learns, extracts and scores once. `isolation` starts this in a process of its own."""

import os
import sys
from threading import Thread
from time import process_time

import msgspec
from msgspec import Raw, Struct

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.utilities.html.snapshot import Rendering
from learner.utilities.threads import take_standard_input
from learner.validation.cross_validation import score
from learner.validation.laboratory.runs import Failure, Result
from learner.validation.laboratory.variants import Variant

LENGTH_BYTES = 8
"""The task on standard input is preceded by its length, because the pipe stays open."""

_Packed = tuple[str, str | None, str, bool, Rendering | None, Annotation | None]


class Task(Struct, frozen=True):
    """The input of one run: a variant, and its training and testing examples as `pack` encodes them."""

    variant: Variant
    ontology: Ontology
    training: tuple[Raw, ...]
    testing: tuple[Raw, ...]


def pack(example: Example, rendering: Rendering | None = None) -> Raw:
    page, annotation = example.page, example.annotation
    if annotation:  # labels that were accepted from a rule's output are still tied to the page's tree
        records = (r.mapped(lambda _, value: msgspec.structs.replace(value, source=None)) for r in annotation.records)
        annotation = msgspec.structs.replace(annotation, records=tuple(records))
    packed: _Packed = (page.html, page.url, page.name, page.rendered, rendering or page.rendering, annotation)
    return Raw(msgspec.msgpack.encode(packed))


def _unpack(packed: tuple[Raw, ...], ontology: Ontology) -> Dataset:
    parts: list[_Packed] = [msgspec.msgpack.decode(one, type=_Packed) for one in packed]
    return Dataset(tuple(Example(Page(*one[:5]), one[5]) for one in parts), ontology)


def attempt(task: Task) -> Result:
    training, testing = _unpack(task.training, task.ontology), _unpack(task.testing, task.ontology)
    task.variant.check()  # imports the learner before the clock starts
    start = process_time()
    rule = learn(training, task.variant.learner, task.variant.options, Stage(Monitor(), 0, 1, quiet=True))
    learnt = process_time()
    found = [(page, annotation, rule.extract(page).records) for page, annotation in testing.labelled]
    extracted = process_time()
    scores = score(found, [slot for slot, _ in task.ontology.root.attributes()])
    return Result(scores.slots, scores.records, learnt - start, extracted - learnt, rule.needs_browser)


def _leave_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def main() -> None:
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a learner may print
    length = int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES))
    task = msgspec.msgpack.decode(sys.stdin.buffer.read(length), type=Task)
    Thread(target=_leave_with_parent, args=(take_standard_input(),), daemon=True).start()
    outcome: Result | Failure
    try:
        outcome = attempt(task)
    except MemoryError:
        outcome = Failure("memory", "it ran out of memory")
    except RollerError as error:
        outcome = Failure("error", str(error))
    except Exception as error:  # a learner's crash is a finding of the comparison
        outcome = Failure("error", f"{type(error).__name__}: {error}")
    with answer:
        answer.write(msgspec.msgpack.encode(outcome))


if __name__ == "__main__":
    main()
