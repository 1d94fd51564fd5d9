"""The job that gets older rule versions their records back, to compare them or to make one live."""

from annotator.models import Job
from annotator.services.rules import results, versions
from learner.progress import Monitor


def run(job: Job, monitor: Monitor) -> str:
    chosen = list(job.project.rule_versions.filter(number__in=job.arguments["numbers"]).order_by("number"))
    versions.bring_back(job.project, chosen, monitor)
    if not job.arguments.get("live"):
        return f"Ran rule {' and rule '.join(str(version.number) for version in chosen)} on all the pages."
    versions.make_live(chosen[0])
    results.catch_up(job.project, Monitor())
    return f"Rule {chosen[0].number} is live."
