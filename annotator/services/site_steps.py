"""A site's steps, and the inputs that they are done with."""

import re
from collections.abc import Mapping, Sequence

import msgspec

from annotator.batches import as_json
from annotator.models import Site
from learner.dataset.browsing.steps import PLACEHOLDER, Steps, decode_steps
from learner.errors import RollerError

MAX_ROWS, MAX_COLUMNS = 10_000, 50
_LONGEST_NAME, _LONGEST_VALUE = 100, 4000
_PASSWORD = re.compile(r"(?i)(.*[\W_])?(pass(word|wd|wort|phrase|code)?|pwd)\W*")


def steps_of(site: Site) -> Steps:
    return msgspec.json.decode(site.steps, type=Steps)


def set_steps(site: Site, steps: Steps) -> None:
    for step in (*steps.sign_in, *steps.steps):
        if step.text and not step.placeholders and _PASSWORD.fullmatch(step.fill or ""):
            raise RollerError("Steps are shown and exported. Write {password} in them, and give it as a secret.")
    site.steps = as_json(decode_steps(as_json(steps), "The steps"))  # only decoding checks their limits
    site.save(update_fields=["steps"])


def inputs_of(site: Site) -> list[dict[str, str]]:
    return msgspec.json.decode(site.inputs, type=list[dict[str, str]])


def set_inputs(site: Site, rows: Sequence[Mapping[str, str]]) -> None:
    site.inputs = as_json(checked_inputs(rows))
    site.save(update_fields=["inputs"])


def checked_inputs(rows: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """The rows, each with every column. One that stands twice would double its records, so it is taken once."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    if len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS:
        raise RollerError(f"The inputs can have {MAX_ROWS:,} rows and {MAX_COLUMNS} columns.")
    for name in columns:
        if not PLACEHOLDER.fullmatch(f"{{{name}}}") or len(name) > _LONGEST_NAME:
            raise RollerError(f"“{name[:40]}” cannot name a column of the inputs: begin with a letter, as in “term”.")
    values = dict.fromkeys(tuple(row.get(name, "") for name in columns) for row in rows)
    if any(len(value) > _LONGEST_VALUE for row in values for value in row):
        raise RollerError(f"A value of the inputs can have {_LONGEST_VALUE:,} characters.")
    return [dict(zip(columns, row, strict=True)) for row in values if any(row)]
