"""The options behind the Learn button."""

from django.db import transaction
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import path

from annotator.access import requiring
from annotator.models import Project, Role
from annotator.models.projects import PAPER_LEARNER
from annotator.services import learner_choice
from annotator.views import jobs
from learner.errors import RollerError
from learner.learners.factory import LEARNERS
from learner.validation.laboratory.variants import Variant


@requiring(to_read=Role.EDITOR)
def options(request: HttpRequest, project: Project) -> HttpResponseBase:
    """A POST keeps those of the choices that it has, and learns."""
    if request.method != "POST":
        context = {"project": project, "learners": list(LEARNERS), "locales": learner_choice.locale_choices(project)}
        return render(request, "results/learn_options.html", context | learner_choice.variation_points())
    posted = request.POST
    try:
        with transaction.atomic():
            if learner := posted.get("learner"):
                points = (posted.get(name) or None for name in ("base_learner", "scorer") if learner == PAPER_LEARNER)
                learner_choice.choose_learner(project, Variant(learner, *points))
            if "locale" in posted:
                learner_choice.choose_locale(project, posted.get("locale", ""))
    except RollerError as error:
        return jobs.refusal(request, project, error)
    return jobs.learn(request, project_id=project.pk)


urlpatterns = [path("learn/options", options, name="learn-options")]
