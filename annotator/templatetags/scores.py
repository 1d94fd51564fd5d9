"""Template filters that format scores."""

from math import floor

from django import template

from learner.validation.measures import Counts, shown

register = template.Library()
register.filter("measure", shown)


@register.filter
def interval(counts: Counts, measure: str) -> str:
    ends = counts.interval(getattr(counts, measure))
    return "–".join(map(shown, ends)) if ends else ""


@register.filter
def percent(share: float) -> str:
    """Rounded down, like a score."""
    return f"{floor(100 * share + 1e-9)}%"
