"""The import of an archive's rule versions, and of the records that they found on its pages."""

from collections import defaultdict
from typing import NamedTuple

from django.db import transaction

from annotator import models
from annotator.archives import format
from annotator.archives.checks import ByNumber, as_damage, check_record, create_dated, plausible, row_from
from annotator.archives.container import Archive, Damage
from annotator.batches import as_json
from annotator.schema import Schema
from annotator.services.rules import results
from annotator.services.rules.datasets import basis_of
from learner.dataset.ontology import Datatype
from learner.dataset.record import Extraction, SlotPath, path_name


class ImportedRule(NamedTuple):
    """An imported rule version, without its rule file and scores, and the datatype of each of its slots."""

    version: models.RuleVersion
    datatypes: dict[SlotPath, Datatype]


Rules = ByNumber[ImportedRule]


def import_rules(
    project: models.Project, archive: Archive, sites: ByNumber[models.Site], slots: ByNumber[int]
) -> Rules:
    """Imports the rule versions. The labels must be in by now, as they decide which version is current."""
    rules, schema = Rules("rule"), Schema(project)
    bases = {number: basis_of(site, schema) for number, site in sites.items()}
    for batch in archive.batches(format.RuleEntry):
        rows = [_version(sites[one.site], one, slots, bases[one.site]) for one in batch]
        with transaction.atomic():
            create_dated(models.RuleVersion, rows)
        for row in rows:
            declared = {path: slot.datatype for path, slot in row.rule.ontology.root.attributes()}
            light = models.RuleVersion(pk=row.pk, project=project, site=row.site, number=row.number, slots=row.slots)
            rules[row.number] = ImportedRule(light, {path: declared.get(path, "text") for path in row.slot_ids})
    return rules


def _version(site: models.Site, given: format.RuleEntry, slots: ByNumber[int], basis: str) -> models.RuleVersion:
    version = row_from(
        given,
        models.RuleVersion,
        project=site.project,
        site=site,
        body=given.file.encode(),
        slots=[[path, slots[slot]] for path, slot in given.slots],
        basis=basis if given.current else "",
        scores=as_json(given.scores) if given.scores else "",
        curve=as_json(given.curve),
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
            results.store(rules[number].version, some.items())
