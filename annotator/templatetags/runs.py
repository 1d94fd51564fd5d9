"""Template tags for the screens about runs, and for the signs of a broken run on the others."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from django import template
from django.db.models import Max, Q
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.models import Job, Project, Run

register = template.Library()


@register.simple_tag
def troubled(projects: Iterable[Project] | Project) -> list[Run]:
    """The newest run of each of the projects' sites, where that is broken or has failed."""
    ids = [one.pk for one in ([projects] if isinstance(projects, Project) else projects)]
    newest = Run.objects.filter(project__in=ids).order_by().values("site").annotate(last=Max("id")).values("last")
    wrong = Run.objects.filter(
        Q(outcome=Run.Outcome.BROKEN) | Q(outcome="", job__state=Job.State.FAILED), pk__in=newest
    )
    shown = ("project", "site", "outcome", "alarms", "paused", "job__state")
    return list(wrong.select_related("job").only(*shown).order_by("project"))


@register.filter
def moment(when: datetime) -> SafeString:
    """A time element, which static/js/runs.js puts into the reader's time zone."""
    return format_html('<time datetime="{}">{}</time>', when.isoformat(), f"{when.day} {when:%b %Y, %H:%M} UTC")


@register.filter
def took(run: Run) -> str:
    seconds = round(((run.job.ended or run.job.created) - run.job.created) / timedelta(seconds=1))
    if seconds < 90:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def page_link(url: str) -> SafeString:
    """Shows the end of the address, which is what tells the pages of one site apart."""
    if not (match := re.match(r"https?://([^/]*)(.*)", url)):
        return format_html("{}", url)
    shown = match[2] if len(match[2]) > 1 else match[1]
    return format_html('<a class="clipped" href="{0}" title="{0}" target="_blank" rel="noreferrer">{1}</a>', url, shown)
