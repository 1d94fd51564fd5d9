"""The job behind the Learn button."""

from django.template.defaultfilters import pluralize

from annotator.models import Job
from annotator.services.rules.learning import learn_version
from annotator.services.rules.results import rows_of
from learner.progress import Monitor


def run(job: Job, monitor: Monitor) -> str:
    version = learn_version(job.project, monitor)
    records = rows_of(version).count()
    return f"Learnt rule {version.number}, which finds {records:,} record{pluralize(records)}."
