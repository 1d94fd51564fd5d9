"""Template filters for the table of records, which has too many values for a template of each."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.models import Page
from annotator.views.data_rows import ShownValue

register = template.Library()


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


@register.filter
def cell_value(value: ShownValue, can_edit: bool) -> SafeString:
    """A link to the value's place, a button that loads its page first, or, where neither can be, plain text."""
    if value.text is None:
        kind, title, content = "none", "No value", format_html('{}<span class="unseen">No value</span>', "–")
    else:
        kind, title = "doubtful" if value.doubt else "", value.doubt or _cut(value.text, 600)
        content = format_html(
            '<span class="unseen">Doubtful: </span>{}' if value.doubt else "{}", _cut(value.text, 160)
        )
    if value.reading:
        content = format_html("{} <small>→ {}</small>", content, _cut(value.reading, 60))
    if value.link and value.stored:
        element = '<a class="cell-value {0}" title="{1}" href="{3}">{2}</a>'
    elif value.link and can_edit:
        element = '<button class="cell-value {0}" title="{1}" form="load-page" formaction="{3}">{2}</button>'
    else:
        element = '<span class="cell-value {0}" title="{1}">{2}</span>'
    return format_html(element, kind, title, content, value.link)


@register.filter
def page_end(name: str) -> str:
    return Page(name=name).short_name
