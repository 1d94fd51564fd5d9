"""What a job that is taken up again has done already."""

from annotator.models import Job


def names_since(job: Job) -> set[str]:
    """The addresses or file names of the pages stored since the job was asked for.

    Fetched again, a page with the time or a token in it would count as another page.
    """
    names = set(job.project.pages.filter(created__gte=job.created).values_list("name", flat=True))
    return names | {name.rpartition(" (")[0] for name in names}  # a name that was taken got a number
