"""Runs every variant on every split of every dataset."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import groupby, product
from statistics import fmean
from threading import Event
from typing import NamedTuple

from lxml import etree
from msgspec import Raw

from learner.dataset.annotation import Dataset
from learner.errors import RollerError
from learner.progress import Monitor
from learner.utilities.browser.discovery import find_chromium
from learner.utilities.browser.layout import measure
from learner.validation.cross_validation import TooFewPages
from learner.validation.laboratory.isolation import run_apart
from learner.validation.laboratory.keys import code_digest, digest
from learner.validation.laboratory.runs import Failure, Limits, Result, Run, Traits
from learner.validation.laboratory.splits import Protocol, Split, splits_of
from learner.validation.laboratory.trial import Task, pack
from learner.validation.laboratory.variants import Variant

_NEED_LAYOUTS = {"roller-paper"}
_PULSE_SECONDS = 0.25


class _Planned(NamedTuple):
    key: str
    position: int
    dataset: str
    variant: Variant
    split: int
    repeat: int


class Comparison:
    """The runs that compare some variants on some datasets. Any RollerError comes on creation, before any work."""

    def __init__(
        self,
        datasets: Mapping[str, Dataset],
        variants: Iterable[Variant],
        protocol: Protocol | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.datasets, self.variants = dict(datasets), list(dict.fromkeys(variants))
        self.protocol, self.limits = protocol or Protocol(), limits or Limits()
        if not self.datasets or not self.variants:
            raise RollerError("a comparison needs at least one dataset and one learner")
        for variant in self.variants:
            variant.check()
        self._splits: dict[str, list[Split]] = {}
        for name, dataset in self.datasets.items():
            try:
                self._splits[name] = splits_of(dataset, self.protocol)
            except TooFewPages as error:
                raise TooFewPages(f"{name}: {error}") from error
        self._traits = {name: traits_of(dataset) for name, dataset in self.datasets.items()}
        self._plan = list(self._planned())

    def __len__(self) -> int:
        return len(self._plan)

    def reusable(self, done: Iterable[Run]) -> list[Run]:
        """The finished runs that still hold for this comparison's pages, labels, limits and code."""
        outcomes = {run.key: run.outcome for run in done if run.holds_under(self.limits)}
        return [self._run(one, outcomes[one.key]) for one in self._plan if one.key in outcomes]

    def run(
        self, done: Iterable[Run] = (), monitor: Monitor | None = None, *, jobs: int = 1
    ) -> Generator[Run, None, None]:
        """Yields each run that is not reusable from `done`, as it finishes.

        The monitor is called in the caller's thread. When it raises, or the generator is closed, all runs are stopped.
        """
        monitor, stop = monitor or Monitor(), Event()
        finished = {run.position for run in self.reusable(done)}
        running: dict[Future[Result | Failure], _Planned] = {}
        causes: set[str] = set()

        def collect(most: int, message: str) -> Iterator[Run]:
            """Until no more than `most` are running."""
            while True:
                for future in [future for future in running if future.done()]:
                    finished.add(running[future].position)
                    yield self._run(running.pop(future), future.result())
                monitor.progress(len(finished) / len(self), f"{len(finished)} of {len(self)} runs done; {message}")
                if len(running) <= most:
                    return
                wait(running, _PULSE_SECONDS, FIRST_COMPLETED)

        waiting = [one for one in self._plan if one.position not in finished]
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for name, group in groupby(waiting, lambda one: one.dataset):
                    planned, dataset = list(group), self.datasets[name]
                    plain = [pack(example) for example in dataset.examples]
                    laid_out = list(plain)
                    for index in self._to_lay_out(name, planned):
                        page = dataset.examples[index].page
                        yield from collect(jobs, f"laying out {page.name}")
                        try:
                            laid_out[index] = pack(dataset.examples[index], measure(page.html, url=page.url))
                        except RollerError as error:
                            if str(error) not in causes:
                                monitor.warn(f"{name}: {page.name} has no rendering features: {error}")
                            causes.add(str(error))
                    for one in planned:
                        yield from collect(jobs - 1, f"at {name}")
                        task = self._task(one, laid_out if one.variant.learner in _NEED_LAYOUTS else plain)
                        running[pool.submit(run_apart, task, self.limits, stop)] = one
                yield from collect(0, "finishing")
            finally:
                stop.set()

    def _planned(self) -> Iterator[_Planned]:
        browser = find_chromium() is not None
        codes = {one: digest(one, code_digest(one), browser and one.learner in _NEED_LAYOUTS) for one in self.variants}
        position = 0
        for name, dataset in self.datasets.items():
            examples = [digest(_content(dataset, index)) for index in range(len(dataset.examples))]
            for number, split in enumerate(self._splits[name]):
                sides = (split.training, split.testing, split.unlabelled)
                inputs = digest(dataset.ontology, [[examples[index] for index in side] for side in sides])
                for repeat, variant in product(range(self.protocol.repeats), self.variants):
                    key = digest(inputs, codes[variant], number, repeat)
                    yield _Planned(key, position, name, variant, number, repeat)
                    position += 1

    def _to_lay_out(self, name: str, planned: list[_Planned]) -> list[int]:
        splits = [self._splits[name][one.split] for one in planned if one.variant.learner in _NEED_LAYOUTS]
        indexes = {index for split in splits for index in (*split.training, *split.testing)}
        return [index for index in sorted(indexes) if self.datasets[name].examples[index].page.rendering is None]

    def _task(self, one: _Planned, packed: list[Raw]) -> Task:
        split = self._splits[one.dataset][one.split]
        training = tuple(packed[index] for index in (*split.training, *split.unlabelled))
        testing = tuple(packed[index] for index in split.testing)
        return Task(one.variant, self.datasets[one.dataset].ontology, training, testing)

    def _run(self, one: _Planned, outcome: Result | Failure) -> Run:
        return Run(*one, self.limits, self._traits[one.dataset], outcome)


def _content(dataset: Dataset, index: int) -> Raw:
    """An example without its page's name, which changes with the folder that the examples are read from."""
    example = dataset.examples[index]
    return pack(replace(example, page=replace(example.page, name="")))


def traits_of(dataset: Dataset) -> Traits:
    """The size and markup errors of a dataset's pages, on which a learner's results may depend."""
    bodies = [page.html.encode() for page, annotation in dataset.labelled if annotation.complete]
    return Traits(fmean(map(len, bodies)) / 1024, fmean(map(_markup_errors, bodies)))


def _markup_errors(body: bytes) -> int:
    """The number of errors that libxml2 reports. The paper uses JTidy."""
    parser = etree.HTMLParser(encoding="utf-8")
    etree.fromstring(body, parser)
    return len(parser.error_log)
