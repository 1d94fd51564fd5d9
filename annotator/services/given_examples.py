"""Labels from a file of examples. A page that has labels already keeps them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import msgspec
from django.db import transaction
from django.template.defaultfilters import pluralize

from annotator.labelling.given import SetAnnotation, SlotIds
from annotator.labelling.labels import Summary
from annotator.models import Page, Project
from annotator.schema import Schema
from annotator.services import annotations, slots
from annotator.services.example_files import ExamplesFile
from annotator.services.pages import documents
from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.examples_file import Numbered
from learner.dataset.occurrences import places_of
from learner.dataset.ontology import Ontology
from learner.dataset.owl import read_ontology
from learner.dataset.page import Page as Document
from learner.dataset.pinning import pinned
from learner.dataset.record import SlotPath, path_name, walk
from learner.dataset.spreadsheets import Table, label
from learner.errors import RollerError
from learner.learners.protocol import Monitor, Stage

_BATCH = 100
"""Pages that are in memory at once."""


@dataclass
class _Import:
    project: Project
    file: ExamplesFile
    complete: bool
    monitor: Monitor
    found: Counter[SlotPath] = field(default_factory=Counter)
    given: Counter[SlotPath] = field(default_factory=Counter)
    labelled: int = 0
    completed: int = 0

    def label(self, pages: dict[int, Page], stage: Monitor) -> None:
        """`pages` are by the number of the file's reference to them."""
        read = {
            page.pk: one for page, one in documents(self.project.pages.filter(pk__in=[p.pk for p in pages.values()]))
        }
        read_by_number = {number: read[page.pk] for number, page in pages.items() if page.pk in read}
        content = self.file.content
        if isinstance(content, Table):
            examples, paths = self._from_table(content, read_by_number, stage)
        else:
            examples, paths = self._from_lines(content, read_by_number)
        said = {number: example for number, example in examples.items() if example.annotation}
        ontology = Ontology.describing(r for one in said.values() if one.annotation for r in one.annotation.records)
        placed = pinned(Dataset(tuple(said.values()), ontology)).labelled
        ids = _slot_ids(self.project, list(dict.fromkeys(chain.from_iterable(paths.values()))))
        for number, (_, annotation) in zip(said, placed, strict=True):
            stage.progress(1, f"Labelling {pages[number].name}")
            own = ids if isinstance(content, list) else {path: ids[path] for path in paths[number]}
            try:
                self._save(pages[number], annotation, own)
            except RollerError as error:
                self.monitor.warn(f"{self.file.name}: {error}")

    def _from_table(
        self, table: Table, pages: dict[int, Document], stage: Monitor
    ) -> tuple[dict[int, Example], dict[int, list[SlotPath]]]:
        listed = table.fitted(Schema(self.project).ontology().root).pages
        given = {listed[number]: page for number, page in pages.items()}
        labelling = label(given, self.monitor.warn, complete=self.complete, progress=stage.progress)
        for path, tally in labelling.tallies.items():
            self.found[path] += tally.found
            self.given[path] += tally.given
        paths = {
            number: [one.path for one in listed[number].layout.columns if one.path in labelling.tallies]
            for number in pages
        }
        return {number: labelling.examples[listed[number]] for number in pages}, paths

    def _from_lines(
        self, lines: list[Numbered], pages: dict[int, Document]
    ) -> tuple[dict[int, Example], dict[int, list[SlotPath]]]:
        examples, paths = {}, {}
        for index, document in pages.items():
            number, line, annotation = lines[index]
            if annotation is None:
                continue
            page, values = replace(document, url=line.url or document.url), list(walk(annotation.records))
            lost = [(path, value) for path, value in values if not places_of(page, value)]
            for path, value in lost:
                where = f"{self.file.name}, line {number}, slot “{path_name(path)}”"
                self.monitor.warn(f"{where}: “{value.text[:60]}” is not on {page.name}")
            self.given.update(path for path, _ in values)
            self.found += Counter(path for path, _ in values) - Counter(path for path, _ in lost)
            if not values or len(lost) < len(values):
                whole = msgspec.structs.replace(annotation, complete=annotation.complete and not lost)
                examples[index], paths[index] = Example(page, whole), [path for path, _ in values]
        # A complete line has none of the slots that it leaves out.
        paths[-1] = [path for _, _, one in lines if one for path, _ in walk(one.records)]
        paths[-1] += [path for path, _ in Schema(self.project).ontology().root.attributes() if self.file.ontology]
        return examples, paths

    def _save(self, page: Page, annotation: Annotation, ids: SlotIds) -> None:
        stored = annotations.annotation_of(page)
        if _is_labelled(annotations.labels_of(stored).summary(), Schema(self.project)):
            raise RollerError(f"{page.name} was labelled meanwhile, and keeps those labels")
        annotations.edit(page, stored.revision, [SetAnnotation(annotation, ids)])
        self.labelled += 1
        self.completed += annotation.complete


def take_examples(
    project: Project, file: ExamplesFile, pages: Sequence[Page | None], monitor: Monitor, *, complete: bool
) -> str:
    """`pages` has the project's page, or None, for each of the file's references. Returns what came of it."""
    if file.ontology and not Schema(project).slots:
        slots.adopt_ontology(project, read_ontology(file.ontology, f"{file.folder}/ontology.ttl"))
    before, work = Schema(project).attributes.keys(), _Import(project, file, complete, monitor)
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


def _unlabelled(
    project: Project, file: ExamplesFile, pages: Sequence[Page | None], monitor: Monitor
) -> Iterator[tuple[int, Page]]:
    schema, summaries = Schema(project), annotations.summaries(project.pages.exclude(annotation=None))
    taken = {page.pk: "has labels already, and keeps them" for page, one in summaries if _is_labelled(one, schema)}
    for number, (reference, page) in enumerate(zip(file.references, pages, strict=True)):
        if page is None or not reference.labelled:
            continue
        if page.pk in taken:
            monitor.warn(f"{reference.where}: left out, as {page.name} {taken[page.pk]}")
        else:
            taken[page.pk] = f"is named in {reference.where} too"
            yield number, page


def _is_labelled(summary: Summary, schema: Schema) -> bool:
    return summary.state(schema) != "unlabelled"


@transaction.atomic
def _slot_ids(project: Project, paths: list[SlotPath]) -> SlotIds:
    """The slots are made if need be."""
    if len(paths) > slots.MAX_TYPED or any(len(path) > slots.MAX_DEPTH + 1 for path in paths):
        raise RollerError(f"Examples may bring up to {slots.MAX_TYPED} slots, nested {slots.MAX_DEPTH} deep.")
    ids = {}
    for path in paths:
        slot = None
        for depth, part in enumerate(path, 1):
            name = slots.clean_name(part, "slot")
            class_name = name[:1].upper() + name[1:] if depth < len(path) else ""
            slot = slots.ensure_slot(project, slot, name, class_name)
            ids[path] = slot.pk
    return ids
