"""The context that the screens about a rule version share."""

from typing import Any, NamedTuple

from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import RuleVersion, Site, Slot
from annotator.schema import Schema
from annotator.services.rules.datasets import basis_of
from learner.dataset.record import SlotPath, path_name
from learner.dataset.record_diff import RecordChange


class ResultColumn(NamedTuple):
    """A column of a rule version's records. Its `slot` is None where that has been deleted since."""

    path: SlotPath
    name: str
    slot: Slot | None


def columns_of(version: RuleVersion, schema: Schema) -> list[ResultColumn]:
    paths = (path for path, _ in version.rule.ontology.root.attributes())
    return [ResultColumn(path, path_name(path), schema.slots.get(version.slot_ids[path])) for path in paths]


def kind_of(change: RecordChange) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"


def version_context(site: Site, version: RuleVersion | None = None) -> dict[str, Any]:
    """The version, by default the live one, its slots, and whether the labels have moved on from the live one."""
    project = site.project
    version, schema = version or site.live_rule, Schema(project)
    if version is None:
        return {"project": project}
    stale = version == site.live_rule and version.basis != basis_of(site, schema)
    return {"project": project, "version": version, "columns": columns_of(version, schema), "stale": stale}


def number_in(text: str | None) -> int | None:
    """A number from an address or a form, where nothing else makes sense."""
    if not text:
        return None
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise Http404
    return int(text)


def version_numbered(site: Site, text: str | None) -> RuleVersion | None:
    """Without a number, the live one."""
    number = number_in(text)
    return site.live_rule if number is None else get_object_or_404(site.rule_versions, number=number)
