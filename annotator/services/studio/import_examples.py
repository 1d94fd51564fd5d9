"""The import of labels from a file of examples. A page that has labels already keeps them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.template.defaultfilters import pluralize

from annotator.labelling.from_records import SetAnnotation, SlotIds
from annotator.models import Page, Project
from annotator.schema import Schema
from annotator.services.ontology import slots
from annotator.services.ontology.merging import adopt_ontology
from annotator.services.pages.store import documents
from annotator.services.studio import annotations
from annotator.services.studio.uploads import ExamplesFile
from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.examples.json_lines import NumberedLine
from learner.dataset.examples.spreadsheets import ExampleTable, ListedPage, label
from learner.dataset.occurrences import occurrences_of
from learner.dataset.ontology import Ontology
from learner.dataset.owl import read_ontology
from learner.dataset.page.document import Page as Document
from learner.dataset.pinning import pinned
from learner.dataset.record import SlotPath, path_name, walk
from learner.errors import RollerError
from learner.progress import Monitor, Stage

_BATCH = 100
"""Pages that are in memory at once."""


class _PageExample(NamedTuple):
    page: Page
    example: Example
    slots: Sequence[SlotPath]
    """The slots that the file covers. A complete page has no other values of them."""


@dataclass
class _Import:
    project: Project
    file: ExamplesFile
    complete: bool
    monitor: Monitor
    slots_of_lines: Sequence[SlotPath]
    author: User | None
    found: Counter[SlotPath] = field(default_factory=Counter)
    given: Counter[SlotPath] = field(default_factory=Counter)
    labelled: int = 0
    completed: int = 0

    def label(self, numbers: dict[Page, int], stage: Monitor) -> None:
        """Labels the pages. `numbers` has the index of the file's reference to each."""
        read = dict(documents(self.project.pages.filter(pk__in=[page.pk for page in numbers])))
        if isinstance(content := self.file.content, ExampleTable):
            listed = content.fitted(Schema(self.project).ontology().root).pages
            said = list(self._from_table({listed[numbers[page]]: (page, one) for page, one in read.items()}, stage))
        else:
            said = [one for page in read for one in self._from_line(content[numbers[page]], page, read[page])]
        ids = _slot_ids(self.project, list(dict.fromkeys(path for one in said for path in one.slots)))
        placed = pinned(Dataset(tuple(one.example for one in said), Schema(self.project).ontology())).labelled
        for one, (_, annotation) in zip(said, placed, strict=True):
            stage.progress(1, f"Labelling {one.page.name}")
            try:
                self._save(one.page, annotation, {path: ids[path] for path in one.slots})
            except RollerError as error:
                self.monitor.warn(f"{self.file.name}: {error}")

    def _from_table(self, pages: dict[ListedPage, tuple[Page, Document]], stage: Monitor) -> Iterator[_PageExample]:
        given = {listed: document for listed, (_, document) in pages.items()}
        labelling = label(given, self.monitor.warn, complete=self.complete, progress=stage.progress)
        for path, tally in labelling.tallies.items():
            self.found[path] += tally.found
            self.given[path] += tally.given
        for listed, example in labelling.examples.items():
            if example.annotation:
                paths = [one.path for one in listed.layout.columns if one.slot or one.path in labelling.tallies]
                yield _PageExample(pages[listed][0], example, paths)

    def _from_line(self, numbered: NumberedLine, page: Page, document: Document) -> Iterator[_PageExample]:
        number, line, annotation = numbered
        assert annotation
        document, values = replace(document, url=line.url or document.url), list(walk(annotation.records))
        lost = 0
        for path, value in values:
            self.given[path] += 1
            if occurrences_of(document, value):
                self.found[path] += 1
            else:
                lost += 1
                where = f"{self.file.name}, line {number}, slot “{path_name(path)}”"
                self.monitor.warn(f"{where}: “{value.text[:60]}” is not on {page.name}")
        if not values or lost < len(values):
            annotation = msgspec.structs.replace(annotation, complete=annotation.complete and not lost)
            yield _PageExample(page, Example(document, annotation), self.slots_of_lines)

    def _save(self, page: Page, annotation: Annotation, ids: SlotIds) -> None:
        stored = annotations.annotation_of(page)
        if annotations.labels_of(stored).summary().state(Schema(self.project)) != "unlabelled":
            raise RollerError(f"{page.name} was labelled meanwhile, and keeps those labels")
        annotations.edit(page, stored.revision, [SetAnnotation(annotation, ids)], author=self.author)
        self.labelled += 1
        self.completed += annotation.complete


def take_examples(
    project: Project,
    file: ExamplesFile,
    pages: Sequence[Page | None],
    monitor: Monitor,
    author: User | None,
    *,
    complete: bool,
) -> str:
    """Labels `pages`, which has a page or None for each of the file's references. Returns a report in words."""
    before = Schema(project).attributes.keys()
    ontology = read_ontology(file.ontology, f"{file.folder}/ontology.ttl") if file.ontology else None
    if ontology and not Schema(project).slots:
        adopt_ontology(project, ontology)
    work = _Import(project, file, complete, monitor, _slots_of_lines(file, ontology), author)
    free = list(_unlabelled(project, file, pages, monitor))
    for start in range(0, len(free), _BATCH):
        stage = Stage(monitor, start / len(free), min((start + _BATCH) / len(free), 1))
        work.label(dict(free[start : start + _BATCH]), stage)
    schema = Schema(project)
    tallies = ", ".join(f"{path_name(path)} {work.found[path]:,} of {given:,}" for path, given in work.given.items())
    sentences = [f"Labelled {work.labelled:,} page{pluralize(work.labelled)} from {file.name}."]
    sentences += [f"Values found: {tallies}."] * bool(tallies)
    if new := [path_name(schema.path(slot)) for slot in schema.attributes if slot not in before]:
        sentences.append(f"New slot{pluralize(len(new))}: {', '.join(new)}.")
    if work.labelled and not work.completed:
        sentences.append("To get scores, mark pages as complete once all their values are labelled.")
    return " ".join(sentences)


def _slots_of_lines(file: ExamplesFile, ontology: Ontology | None) -> list[SlotPath]:
    if isinstance(file.content, ExampleTable):
        return []
    implied = Ontology.describing(r for line in file.content if line.annotation for r in line.annotation.records)
    return list(dict.fromkeys(path for one in (ontology, implied) if one for path, _ in one.root.attributes()))


def _unlabelled(
    project: Project, file: ExamplesFile, pages: Sequence[Page | None], monitor: Monitor
) -> Iterator[tuple[Page, int]]:
    states = annotations.page_states(project.pages.exclude(annotation=None), Schema(project))
    taken = {one.page.pk: "has labels already, and keeps them" for one in states if one.state != "unlabelled"}
    for number, (reference, page) in enumerate(zip(file.references, pages, strict=True)):
        if page is None or not reference.labelled:
            continue
        if page.pk in taken:
            monitor.warn(f"{reference.where}: left out, as {page.name} {taken[page.pk]}")
        else:
            taken[page.pk] = f"is named in {reference.where} too"
            yield page, number


@transaction.atomic
def _slot_ids(project: Project, paths: list[SlotPath]) -> SlotIds:
    """The ids of the slots at these paths, which are made if need be."""
    if len(paths) > slots.MAX_TYPED or any(len(path) > slots.MAX_DEPTH + 1 for path in paths):
        raise RollerError(f"Examples may bring up to {slots.MAX_TYPED} slots, nested {slots.MAX_DEPTH} deep.")
    return {path: slots.ensure_path(project, path).pk for path in paths}
