"""Scores as they are shown."""

from django import template

from learner.validation.measures import shown

register = template.Library()
register.filter("measure", shown)
