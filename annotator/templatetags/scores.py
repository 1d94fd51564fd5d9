"""Scores as they are shown."""

from django import template

from learner.dataset.record import path_name
from learner.validation.measures import shown

register = template.Library()
register.filter("measure", shown)
register.filter("path_name", path_name)
