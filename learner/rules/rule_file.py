"""The rule file: versioned JSON with no code in it. docs/formats.md describes it."""

import json
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import msgspec

from learner.dataset.ontology import Ontology
from learner.dataset.record import SlotPath, path_name
from learner.errors import RollerError
from learner.rules.norms import Norms
from learner.rules.profile import Profile
from learner.rules.rule_set import Part, RuleSet, Template
from learner.utilities.atomic_file import replacing

FORMAT = "roller-rule"
VERSION = 2
"""Each version only adds keys, so one reader serves them all."""
MAX_BYTES = 20_000_000

KINDS = {
    "transducer": "learner.rules.transducer.transducer:Transducer",
    "slots": "learner.rules.slots.rule:SlotsRule",
    "paper": "learner.rules.paper.rule:PaperRule",
}
"""The kinds of rule that a file may hold, each imported when a file has one."""


class _Template(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    kind: str
    rule: Any
    profile: Profile
    links: Any = None
    norms: Norms | None = None
    part: Part = "page"


class _Conversion(msgspec.Struct, forbid_unknown_fields=True):
    slot: SlotPath
    conversion: Any


class _Capture(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    rendered: bool
    language: Annotated[str, msgspec.Meta(pattern=r"\A[a-zA-Z0-9-]{0,35}\Z")] = ""
    without_browser: tuple[str, ...] = ()


class _File(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: str
    version: int
    learner: str
    capture: _Capture
    ontology: Ontology
    templates: list[_Template]
    conversions: list[_Conversion] = []
    steps: Any = None


def encode_rule(rule: RuleSet) -> bytes:
    stored = [
        _Template(one.name, one.rule.kind, one.rule, one.profile, one.links, one.norms, one.part)
        for one in rule.templates
    ]
    conversions = [_Conversion(slot, conversion) for slot, conversion in rule.conversions.items()]
    capture = _Capture(rule.rendered, rule.language, rule.without_browser)
    file = _File(FORMAT, VERSION, rule.learner, capture, rule.ontology, stored, conversions, rule.steps or None)
    return _laid_out(msgspec.to_builtins(file), "").encode() + b"\n"


def _laid_out(data: Any, indent: str) -> str:
    """Indented JSON in which whatever is short, such as a condition, keeps to one line."""
    line = json.dumps(data, ensure_ascii=False)
    if len(indent) + len(line) <= 110 or not isinstance(data, dict | list | tuple):
        return line
    inner = indent + "  "
    if isinstance(data, dict):
        items = [f"{inner}{_laid_out(key, '')}: {_laid_out(value, inner)}" for key, value in data.items()]
    else:
        items = [inner + _laid_out(value, inner) for value in data]
    return line[0] + "\n" + ",\n".join(items) + "\n" + indent + line[-1]


def decode_rule(body: bytes, name: str = "the rule file") -> RuleSet:
    if len(body) > MAX_BYTES:
        raise RollerError(f"{name}: a rule file may have at most {MAX_BYTES // 1_000_000} MB")
    try:
        data = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RollerError(f"{name}: this is not a rule file, as it is not JSON ({error})") from error
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise RollerError(f'{name}: this is not a rule file, as it lacks "format": "{FORMAT}"')
    if data.get("version") not in range(1, VERSION + 1):
        raise RollerError(
            f"{name}: this Roller reads up to version {VERSION} of the rule format, not {data.get('version')!r}"
        )
    try:
        msgspec.json.encode(data)  # fails on a \u escape that gives half a character, which no output could hold
        file = msgspec.convert(data, _File)
        templates = tuple(map(_template, file.templates))
        steps = (
            msgspec.convert(file.steps, resolve_name("learner.dataset.browsing.steps:Steps")) if file.steps else None
        )
        rendered, language, without_browser = msgspec.structs.astuple(file.capture)
        return RuleSet(
            file.learner, file.ontology, templates, rendered, _conversions(file), language, steps, without_browser
        )
    except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
        raise RollerError(f"{name}: the rule is damaged: {error}") from error


def _template(stored: _Template) -> Template:
    if stored.kind not in KINDS:
        raise msgspec.ValidationError(f"there is no kind of rule called {stored.kind!r}")
    rule = msgspec.convert(stored.rule, resolve_name(KINDS[stored.kind]))
    links = None if stored.links is None else msgspec.convert(stored.links, resolve_name("learner.rules.links:Links"))
    return Template(stored.name, stored.profile, rule, links, stored.norms, stored.part)


def _conversions(file: _File) -> dict[SlotPath, Any]:
    if not file.conversions:
        return {}
    from learner.dataset.datatypes import Conversion

    conversions = {one.slot: msgspec.convert(one.conversion, Conversion) for one in file.conversions}
    for path, slot in file.ontology.root.attributes():
        if path in conversions and conversions[path].datatype != slot.datatype:
            raise msgspec.ValidationError(
                f"slot {path_name(path)!r} is of the datatype {slot.datatype}, "
                f"but its conversion gives {conversions[path].datatype}"
            )
    return conversions


def load_rule(path: str | PathLike[str]) -> RuleSet:
    try:
        with Path(path).open("rb") as file:
            return decode_rule(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise RollerError(f"{path}: {error.strerror}") from error


def save_rule(rule: RuleSet, path: str | PathLike[str]) -> None:
    with replacing(Path(path)) as file:
        file.write(encode_rule(rule))
