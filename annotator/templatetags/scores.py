"""Template filters that format scores."""

from math import ceil, floor

from django import template

from learner.validation.measures import Counts, shown

register = template.Library()
register.filter("measure", shown)


@register.filter
def interval(counts: Counts, measure: str) -> str:
    ends = counts.interval(getattr(counts, measure))
    return f"{shown(ends[0])}–{measure_up(ends[1])}" if ends else ""


@register.filter
def measure_up(end: float) -> str:
    """An interval's upper end, rounded up so that the interval shown holds the true one."""
    return f"{ceil(100 * end - 1e-9) / 100:.2f}"


@register.filter
def percent(share: float) -> str:
    """Rounded down, like a score."""
    return f"{floor(100 * share + 1e-9)}%"
