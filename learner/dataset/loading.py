"""A dataset from an examples file and the pages that it names."""

import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path

from learner.dataset.annotation import Dataset, Example
from learner.dataset.examples_file import read_lines
from learner.dataset.ontology import Ontology
from learner.dataset.page import Page
from learner.dataset.sources import Sources, Unreadable
from learner.errors import RollerError

_LOG = logging.getLogger("learner")

MAX_UNLABELLED = 200
"""Pages taken from a folder or an archive that a line without records names."""


def load_examples(
    path: str | PathLike[str],
    ontology: str | PathLike[str] | Ontology | None = None,
    *,
    warn: Callable[[str], None] = _LOG.warning,
) -> Dataset:
    """A page that cannot be read is named to `warn` and left out. Without an ontology, the records imply one."""
    path = Path(path)
    lines = read_lines(path)
    examples = []
    with Sources([line.page for line, _ in lines], render=True) as sources:
        for line, annotation in lines:
            for page in _pages_of(line.page, sources, path.parent, labelled=annotation is not None):
                if isinstance(page, Unreadable):
                    warn(f"left out: {page.cause}")
                else:
                    named = replace(page, url=line.url or page.url, rendered=line.rendered or page.rendered)
                    examples.append(Example(named, annotation))
    if not examples:
        raise RollerError(f"{path}: none of its pages could be read")
    implied = Ontology.describing(r for example in examples if example.annotation for r in example.annotation.records)
    if ontology is not None and not isinstance(ontology, Ontology):
        ontology = _read_ontology(Path(ontology), implied, warn)
    return Dataset(tuple(examples), ontology or implied)


def _pages_of(location: str, sources: Sources, folder: Path, *, labelled: bool) -> list[Page | Unreadable]:
    pages = list(islice(sources.read(location, folder), 2 if labelled else MAX_UNLABELLED))
    if labelled and len(pages) > 1:
        return [Unreadable(location, f"{location}: a line with records must name one page, and this holds several")]
    return pages


def _read_ontology(path: Path, implied: Ontology, warn: Callable[[str], None]) -> Ontology:
    from learner.dataset.owl import choose_root, read_vocabulary

    try:
        body = path.read_bytes()
    except OSError as error:
        raise RollerError(f"{path}: {error.strerror}") from error
    vocabulary = read_vocabulary(body, str(path))
    for warning in vocabulary.warnings:
        warn(warning)
    root = choose_root(vocabulary, [slot.name for slot in implied.root.slots]) or vocabulary.suggested_root()
    if root is None:
        slots = ", ".join(slot.name for slot in implied.root.slots)
        raise RollerError(f"{path}: no single class has the examples' slots ({slots})")
    return vocabulary.ontology(root, [name for slot, _ in implied.root.attributes() for name in slot])
