"""An archive's rule versions, and what they found on its pages."""

from collections import defaultdict
from typing import NamedTuple

import msgspec
from django.db import transaction

from annotator import models
from annotator.archives import format
from annotator.archives.checks import ByNumber, as_damage, check_record, create_dated, plausible
from annotator.archives.container import Archive, Damage
from annotator.schema import Schema
from annotator.services.rules import results
from annotator.services.rules.datasets import basis_of
from learner.dataset.ontology import Datatype
from learner.dataset.record import Extraction, SlotPath, path_name


class ImportedRule(NamedTuple):
    version: models.RuleVersion
    """Without its bulk."""
    datatypes: dict[SlotPath, Datatype]


Rules = ByNumber[ImportedRule]


def import_rules(project: models.Project, archive: Archive, slots: ByNumber[int]) -> Rules:
    """After the labels, which decide what counts as current."""
    rules, basis = Rules("rule"), basis_of(Schema(project))
    for batch in archive.batches(format.RuleEntry):
        rows = [_version(project, one, slots, basis) for one in batch]
        with transaction.atomic():
            create_dated(models.RuleVersion, rows)
        for row in rows:
            declared = {path: slot.datatype for path, slot in row.rule.ontology.root.attributes()}
            light = models.RuleVersion(pk=row.pk, project=project, number=row.number, slots=row.slots)
            rules[row.number] = ImportedRule(light, {path: declared.get(path, "text") for path in row.slot_ids})
    return rules


def _version(project: models.Project, given: format.RuleEntry, slots: ByNumber[int], basis: str) -> models.RuleVersion:
    version = models.RuleVersion(
        project=project,
        number=given.number,
        learner=given.learner,
        body=given.file.encode(),
        slots=[[path, slots[slot]] for path, slot in given.slots],
        basis=basis if given.current else "",
        labelled_pages=given.labelled_pages,
        scores=msgspec.json.encode(given.scores).decode() if given.scores else "",
        unscored_because=given.unscored_because,
        curve=msgspec.json.encode(given.curve).decode(),
        warnings=list(given.warnings),
        created=given.created,
        used=plausible(given.used),
    )
    with as_damage():
        paths = [path for path, _ in version.rule.ontology.root.attributes()]
    named = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
    if given.scores:
        named.update(one.slot for one in (*given.scores.slots, *given.scores.nested))
        named.update(one.slot for one in given.scores.mistakes)
    if strange := named - version.slot_ids.keys() | {()} & version.slot_ids.keys():
        raise Damage(f"does not say which slot “{path_name(min(strange))[:200]}” of rule {given.number} is")
    return version


def import_results(archive: Archive, rules: Rules, pages: ByNumber[int]) -> None:
    for batch in archive.batches(format.ResultEntry):
        extracted: dict[int, dict[int, Extraction]] = defaultdict(dict)
        for one in batch:
            for record in one.records:
                check_record(record, rules[one.rule].datatypes)
            extracted[one.rule][pages[one.page]] = Extraction("", None, one.records, one.fits, one.template)
        for number, some in extracted.items():
            results.store(rules[number].version, some)
