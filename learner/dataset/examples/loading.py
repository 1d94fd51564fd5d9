"""A dataset from a file of examples, JSON Lines or a spreadsheet, and the pages that it names."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from learner.dataset.annotation import Dataset, Example
from learner.dataset.browsing.steps import Step
from learner.dataset.examples.json_lines import decode_lines, is_table
from learner.dataset.ontology import Ontology, RecordClass
from learner.dataset.page.document import Page
from learner.dataset.record import SlotPath
from learner.dataset.sources import Sources, Unreadable, WebAccess, is_url
from learner.errors import RollerError
from learner.utilities.files.text_file import read_whole

if TYPE_CHECKING:
    from learner.dataset.owl import Vocabulary

_LOG = logging.getLogger("learner")

MAX_UNLABELLED = 200
"""The most pages that are taken from a folder or an archive that a line without records names."""

Warn = Callable[[str], None]


def load_examples(
    path: str | PathLike[str],
    ontology: str | PathLike[str] | Ontology | None = None,
    *,
    complete: bool = False,
    warn: Warn = _LOG.warning,
    **access: Unpack[WebAccess],
) -> Dataset:
    """The dataset in a file of examples. Without an ontology, the records imply one.

    A page that cannot be read is named to `warn` and left out. `complete` says that a spreadsheet has all the records
    of its pages, with all their values. `headers` and `language` are for the pages that are given by URL.
    """
    path = Path(path)
    body = read_whole(path)
    if is_table(body, path.name):
        return _from_table(body, path, ontology, complete, warn, access)
    lines = decode_lines(body, str(path))
    examples = []
    with Sources([line.page for _, line, _ in lines], render=True, **access) as sources:
        for number, line, annotation in lines:
            if line.steps and not is_url(line.page):
                raise RollerError(f"{path}, line {number}: steps need a page that is given by its URL")
            for page in _pages_of(
                line.page, sources, path.parent, warn, labelled=annotation is not None, steps=line.steps
            ):
                named = replace(page, url=line.url or page.url, rendered=line.rendered or page.rendered)
                examples.append(Example(named, annotation, line.site, line.steps))
    implied = _implied(examples, path)
    if ontology is not None and not isinstance(ontology, Ontology):
        slots = [slot for slot, _ in implied.root.attributes()]
        vocabulary, root = _read_class(Path(ontology), slots, warn)
        ontology = vocabulary.ontology(root, [name for slot in slots for name in slot])
    return Dataset(tuple(examples), ontology or implied)


def _from_table(
    body: bytes,
    path: Path,
    ontology: str | PathLike[str] | Ontology | None,
    complete: bool,
    warn: Warn,
    access: WebAccess,
) -> Dataset:
    from learner.dataset.examples.spreadsheets import label, read_table

    table = read_table(body, str(path), warn)
    if ontology is not None and not isinstance(ontology, Ontology):
        vocabulary, root = _read_class(Path(ontology), [column.path for column in table.columns], warn)
        # The ontology's spelling stays. Only a column that goes by a property's other names renames it.
        others = [column for column in table.fitted(vocabulary.ontology(root).root).columns if not column.slot]
        ontology = vocabulary.ontology(root, [name for column in others for name in column.path])
    if ontology:
        table = table.fitted(ontology.root).within_slots(warn)
    locations = [_located(listed.location, path.parent) for listed in table.pages]
    pages, unlabelled = {}, list[Example]()
    with Sources(locations, render=True, **access) as sources:
        for listed, location in zip(table.pages, locations, strict=True):
            found = _pages_of(location, sources, None, _at(listed.where, warn), labelled=listed.labelled)
            if len(found) == 1:
                pages[listed] = found[0]
            else:
                unlabelled += map(Example, found)
    examples = [*label(pages, warn, complete=complete).examples.values(), *unlabelled]
    implied = _implied(examples, path)
    return Dataset(tuple(examples), ontology or _in_order(implied, [column.path[0] for column in table.columns]))


def _at(where: str, warn: Warn) -> Warn:
    return lambda message: warn(f"{where}: {message}")


def _in_order(ontology: Ontology, names: list[str]) -> Ontology:
    """The ontology with its slots in the order of the table's columns, of which the first rows may lack some."""
    slots = sorted(ontology.root.slots, key=lambda slot: (slot.record is not None, names.index(slot.name)))
    return Ontology(RecordClass(ontology.root.name, tuple(slots)))


def _located(location: str, folder: Path) -> str:
    """A page's address or path. A path counts from the table or else, as in an export, from the working folder."""
    from learner.dataset.examples.page_index import path_in
    from learner.utilities.urls import completed, looks_like_address

    if is_url(location):
        return completed(location)
    paths = [base / path_in(location) for base in (folder, Path())]
    if found := next((path for path in paths if os.path.exists(path) or _archive_of(path)), None):  # noqa: PTH110
        return str(found)
    is_address = looks_like_address(location) and not location.lower().startswith("file:")
    return completed(location) if is_address else str(paths[0])


def _archive_of(path: Path) -> Path | None:
    return next((parent for parent in path.parents if os.path.isfile(parent)), None)  # noqa: PTH113 (never raises)


def _pages_of(
    location: str, sources: Sources, folder: Path | None, warn: Warn, *, labelled: bool, steps: Sequence[Step] = ()
) -> list[Page]:
    if "\0" in location:
        warn(f"left out: {location!r} is not a path")
        return []
    path = folder / location if folder else Path(location)
    found: Iterable[Page | Unreadable]
    if not is_url(location) and (archive := _archive_of(path)):  # site.zip/1.html, as `extract` names it
        inside = (one for one in sources.read(str(archive)) if one.name in (str(path), str(archive)))
        found = list(islice(inside, 1)) or [Unreadable(location, f"{archive} holds no {path.relative_to(archive)}")]
    else:
        found = sources.read(location, folder, steps)
    pages: Sequence[Page | Unreadable] = list(islice(found, 2 if labelled else MAX_UNLABELLED))
    if labelled and len(pages) > 1:
        pages = [Unreadable(location, f"{location}: a line with records must name one page, and this holds several")]
    for page in pages:
        if isinstance(page, Unreadable):
            warn(f"left out: {page.cause}")
    return [page for page in pages if isinstance(page, Page)]


def _implied(examples: list[Example], path: Path) -> Ontology:
    if not examples:
        raise RollerError(f"{path}: none of its pages could be read")
    return Ontology.describing(r for example in examples if example.annotation for r in example.annotation.records)


def _read_class(path: Path, slots: list[SlotPath], warn: Warn) -> "tuple[Vocabulary, str]":
    """The ontology in the file, and its class that has these slots."""
    from learner.dataset.owl import choose_root, read_vocabulary

    vocabulary = read_vocabulary(read_whole(path), str(path))
    for warning in vocabulary.warnings:
        warn(warning)
    names = list(dict.fromkeys(slot[0] for slot in slots))
    root = choose_root(vocabulary, names) or vocabulary.suggested_root()
    if root is None:
        raise RollerError(f"{path}: no single class has the examples' slots ({', '.join(names)})")
    return vocabulary, root
