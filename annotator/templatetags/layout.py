"""Template tags for the parts of every screen."""

from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotator.models import Project
from annotator.views.forms import SHOWN
from annotator.views.jobs import status_context

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in static/icons.svg."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def shown(**fields: object) -> SafeString:
    """Hidden copies of the values that a form is drawn with, by which `edited_fields` tells what was changed."""
    copies = ((SHOWN + name, value) for name, value in fields.items())
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', copies)


@register.inclusion_tag("jobs/status.html", takes_context=True)
def job_status(context: template.Context, project: Project) -> dict[str, Any]:
    return status_context(project, arrived=context["request"].arrived) | {"can_edit": context.get("can_edit")}
