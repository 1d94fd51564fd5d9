"""The jobs that learn rules and run them on a site's stored pages."""

from django.template.defaultfilters import pluralize

from annotator.models import Job
from annotator.services.data.record_sets import index_stored_pages
from annotator.services.rules import results, versions
from annotator.services.rules.learning import is_behind, learn_version
from annotator.services.runs.lifecycle import active_run, start_run
from learner.progress import Monitor


def learn(job: Job, monitor: Monitor) -> str:
    version = learn_version(job.site, monitor)
    index_stored_pages(job.site)
    records = results.rows_of(version).count()
    return f"Learnt rule {version.number}, which finds {records:,} record{pluralize(records)}."


def get_all(job: Job, monitor: Monitor) -> str:
    """Brings the rule up to date, and starts a run with it."""
    if is_behind(job.site):
        learn_version(job.site, monitor)
    if not job.site.urls:
        return "These are the records of the stored pages. For the whole site, give its address under Runs, Setup."
    run = active_run(job.site) or start_run(job.site)
    Job.objects.filter(pk=job.pk).update(dismissed=True)  # the run shows itself
    return f"Started run {run.number}."


def catch_up(job: Job, monitor: Monitor) -> str:
    """Extracts from the pages that a job had stored before it was cut short."""
    results.catch_up(job.site, monitor)
    index_stored_pages(job.site)
    return "Ran the live rule on the new pages."


def extract_again(job: Job, monitor: Monitor) -> str:
    """Extracts the records of older rule versions, to compare them or to make one live."""
    chosen = list(job.site.rule_versions.filter(number__in=job.arguments["numbers"]).order_by("number"))
    versions.bring_back(job.site, chosen, monitor)
    if not job.arguments.get("live"):
        return f"Ran rule {' and rule '.join(str(version.number) for version in chosen)} on all the pages."
    versions.make_live(chosen[0])
    results.catch_up(job.site, Monitor())
    index_stored_pages(job.site)
    return f"Rule {chosen[0].number} is live."
