"""Parts of the screens about runs, and the signs of trouble that other screens carry."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from django import template
from django.db.models import F
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.models import Job, Project, Run

register = template.Library()


@register.simple_tag
def troubled(projects: Iterable[Project] | Project) -> dict[int, str]:
    """By project id, where the newest run is broken or has failed."""
    ids = [one.pk for one in ([projects] if isinstance(projects, Project) else projects)]
    newest = Run.objects.filter(project__in=ids, number=F("project__source__last_number"))
    states = {one: outcome or state for one, outcome, state in newest.values_list("project", "outcome", "job__state")}
    return {one: state for one, state in states.items() if state in (Run.Outcome.BROKEN, Job.State.FAILED)}


@register.filter
def moment(when: datetime) -> SafeString:
    """static/js/runs.js puts it into the reader's time zone."""
    return format_html('<time datetime="{}">{}</time>', when.isoformat(), f"{when:%-d %b %Y, %H:%M} UTC")


@register.filter
def took(run: Run) -> str:
    seconds = round(((run.job.ended or run.job.created) - run.job.created) / timedelta(seconds=1))
    return (
        f"{seconds} s" if seconds < 90 else f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
    )


@register.filter
def page_link(url: str) -> SafeString:
    """Shows the end of the address, which is what tells the pages of one site apart."""
    if not (match := re.match(r"https?://([^/]*)(.*)", url)):
        return format_html("{}", url)
    shown = match[2] if len(match[2]) > 1 else match[1]
    return format_html('<a class="clipped" href="{0}" title="{0}" target="_blank" rel="noreferrer">{1}</a>', url, shown)
