"""Whoever adds a model or a field decides here whether archives carry it."""

import re
from pathlib import Path

import msgspec
from django.apps import apps

from annotator.archives import format
from tests.archive_files import changed, exported, imported, zipped

CARRIED = {
    "Project": "name learner base_learner scorer class_name class_iri namespace last_run created",
    "Slot": "parent name iri datatype range many key class_name class_iri position colour deleted",
    "OntologyFile": "name vocabulary",
    "Page": "site name url rendered warnings created",
    "PageContent": "page body",
    "Resource": "content_type body",
    "PageResource": "page url resource",
    "Annotation": "page labels revision step last_step",
    "AnnotationStep": "annotation number labels",
    "RuleVersion": "site number learner body slots labelled_pages guessed scores unscored_because curve warnings "
    "created used",
    "PageResult": "version page fits template",
    "RecordRow": "result position data",
    "Site": "name locale live_rule urls sitemap max_pages delay obey_robots language steps inputs key keep_runs "
    "time_zone",
    "Run": "number job version scheduled urls sitemap max_pages created outcome complete pages_read pages_failed "
    "pages_waiting record_count filled alarms standard compared_with key added changed removed unseen without_key "
    "sharing_key steps inputs ending lacks_only_details",
    "Job": "state message problems created ended",  # of runs and repairs only
    "RunRecord": "run position page url detail partial fetched data",
    "FailedPage": "run page error",
    "RunChange": "run kind page detail before after",
    "RunSample": "run page annotation",
    "Repair": "run job version pages changes examples",
}
WORKED_OUT = {
    "Page": "title digest sketch",
    "Resource": "digest",
    "Annotation": "summary",
    "RuleVersion": "basis",
    "PageResult": "record_count filled digest links",
    "RecordRow": "doubtful",
    "Run": "site",
    "Job": "site kind arguments",
}
LEFT_OUT = {
    # Secrets, trust, and whatever would start by itself.
    "Site": "vouched sealed_headers headers_origin sealed_secrets sealed_session sign_in_hosts secrets_origin "
    "schedule next_run",
    "Project": "webhook_url webhook_vouched sealed_webhook_secret mail_to tell_when condition is_demo",
    "Run": "vouched announced paused needs_sign_in picture without_browser drawn_from",
    "RuleVersion": "learnt_from agreement",
    "AnnotationStep": "author",
    # What means something only on this server, at this moment.
    "Annotation": "last_edit",
    "Job": "progress cancel_requested worker heartbeat attempts dismissed",
}
# Accounts and members; one user's comparisons, which name their other projects; messages to the webhook; tabs;
# the samples of runs; a cache.
MODELS_LEFT_OUT = {
    "DrawnPage",
    "ApiToken",
    "SignInToken",
    "Membership",
    "Comparison",
    "ComparisonRun",
    "Delivery",
    "LiveTab",
    "StoredIndex",
}
HOLD_SLOT_IDS = {
    "Annotation.labels",
    "AnnotationStep.labels",
    "RuleVersion.slots",
    "Site.key",
    "Run.key",
    "Run.filled",
}


def fields(*tables):
    return {f"{model}.{name}" for table in tables for model, names in table.items() for name in names.split()}


def test_every_field_is_carried_or_deliberately_not():
    models = [one for one in apps.get_app_config("annotator").get_models() if one.__name__ not in MODELS_LEFT_OUT]
    stored = {
        f"{model.__name__}.{field.name}"
        for model in models
        for field in (*model._meta.fields, *model._meta.many_to_many)
        if field.name not in ("id", "project")
    }
    assert stored == fields(CARRIED, WORKED_OUT, LEFT_OUT)


def _with_nothing_left_at_its_default():
    source = {"sitemap": True, "obey_robots": False, "language": "de"}
    files = changed("project.jsonl", lambda some: some[0]["sites"][0]["source"].update(source))
    site = {"name": "Shop", "steps": {"steps": [{"click": "All"}]}, "inputs": [{"term": "pot", "a": ""}]}
    files = changed("project.jsonl", lambda some: some[0]["sites"][0].update(site), files)
    files = changed("project.jsonl", lambda some: some[0]["slots"][0].update(key=True), files)
    files = changed("run-records.jsonl", lambda some: some[0].update(fetched="2026-01-02T03:04:05Z"), files)
    paper = {"learner": "roller-paper", "base_learner": "part", "scorer": "kappa"}
    files = changed("project.jsonl", lambda some: some[0].update(paper), files)
    files = changed("rules.jsonl", lambda some: some[0].update(warnings=["Few pages"], guessed=True), files)
    crawl = {"steps": site["steps"], "inputs": site["inputs"], "ending": {"limit": 9}, "lacks_only_details": True}
    files = changed("runs.jsonl", lambda some: some[0].update(crawl), files)
    files = changed("runs.jsonl", lambda some: some[0].update(tally=dict.fromkeys(some[0]["tally"], 7)), files)
    return zipped(changed("runs.jsonl", lambda some: some[0]["work"].update(problems=["Slow"]), files))


def test_each_field_that_is_said_to_be_carried_is(user):
    def columns():
        found = {}
        for name in fields(CARRIED):
            field = apps.get_model("annotator", (model := name.partition(".")[0]))._meta.get_field(
                name[len(model) + 1 :]
            )
            values = list(field.model.objects.order_by("pk").values_list(field.name, flat=True))
            assert any(value != field.get_default() for value in values), f"the trial project has no {name}"
            if not field.is_relation and name not in HOLD_SLOT_IDS:
                found[name] = [bytes(one) if isinstance(one, memoryview) else one for one in values]
        return found

    project = imported(user, _with_nothing_left_at_its_default())
    before, archive = columns(), exported(project)
    project.delete()
    imported(user, archive)
    assert columns() == before


def test_the_manual_names_every_file_and_field():
    """The format is made partly of types that others use too. A change to one of those is a change to the format."""
    manual = (Path(__file__).parents[3] / "docs" / "archives.md").read_text()
    _, types = msgspec.json.schema_components(list(format.FILES))
    names = {name for one in types.values() for name in one.get("properties", ())} | set(format.FILES.values())
    assert names - set(re.findall(r"`([\w.-]+)`", manual)) == set()
