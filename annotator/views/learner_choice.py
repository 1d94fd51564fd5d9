"""The options behind the Learn button."""

from django.db import transaction
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import path

from annotator.access import requiring
from annotator.models import Project, Role
from annotator.models.projects import PAPER_LEARNER
from annotator.services.rules import learner_choice
from annotator.views import jobs
from annotator.views.forms import edited_fields
from learner.errors import RollerError
from learner.learners.factory import LEARNERS
from learner.validation.laboratory.variants import Variant


@requiring(to_read=Role.EDITOR)
def options(request: HttpRequest, project: Project) -> HttpResponseBase:
    """A POST keeps the choices that the user changed, and learns."""
    if request.method != "POST":
        context = {"project": project, "learners": list(LEARNERS), "locales": learner_choice.locale_choices(project)}
        return render(request, "results/learn_options.html", context | learner_choice.variation_points())
    edited = edited_fields(request, ["learner", "base_learner", "scorer", "locale"])
    try:
        with transaction.atomic():
            project.refresh_from_db()
            if edited.keys() - {"locale"}:
                learner = edited.get("learner") or project.learner
                points = (edited.get(name, getattr(project, name)) or None for name in ("base_learner", "scorer"))
                learner_choice.choose_learner(project, Variant(learner, *(points if learner == PAPER_LEARNER else ())))
            if "locale" in edited:
                learner_choice.choose_locale(project, edited["locale"])
    except RollerError as error:
        return jobs.refusal(request, project, error)
    return jobs.learn(request, project_id=project.pk)


urlpatterns = [path("learn/options", options, name="learn-options")]
