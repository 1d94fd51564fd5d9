"""What the screens about the live rule share."""

from typing import Any, NamedTuple

from annotator.models import Project, Slot
from annotator.schema import Schema
from annotator.services.datasets import basis_of
from learner.dataset.record import SlotPath, path_name


class Column(NamedTuple):
    path: SlotPath
    name: str
    slot: Slot | None
    """None where the slot has been deleted since."""


def version_context(project: Project) -> dict[str, Any]:
    """The live version, its slots, and whether the labels have moved on."""
    version, schema = project.live_rule, Schema(project)
    if version is None:
        return {"project": project}
    columns = [
        Column(slot, path_name(slot), schema.slots.get(version.slot_ids[slot]))
        for slot, _ in version.rule.ontology.root.attributes()
    ]
    return {"project": project, "version": version, "columns": columns, "stale": version.basis != basis_of(schema)}
