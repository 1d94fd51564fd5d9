"""The form with which a user sets up a comparison."""

from itertools import product
from typing import Any

from django import forms
from msgspec.structs import asdict

from annotator.models import Project
from annotator.models.sites import PAPER_LEARNER
from annotator.services.rules.comparing import MAX_JOBS, Plan
from learner.errors import RollerError
from learner.learners.factory import LEARNERS
from learner.learners.paper import base_learners, scoring
from learner.validation.laboratory import Limits, Protocol, Variant, Weights
from learner.validation.laboratory.runs import MEASURES
from learner.validation.laboratory.tables import TITLES
from learner.validation.laboratory.variants import PAPER_BASE_LEARNERS


class PlanForm(forms.Form):
    """The fields of a comparison's `Plan`."""

    training_pages = forms.IntegerField(label="Pages to learn from", min_value=1, max_value=1000)
    splits = forms.IntegerField(label="Splits", min_value=1, max_value=1000)
    repeats = forms.IntegerField(label="Runs of each split", min_value=1, max_value=100)
    seed = forms.IntegerField(label="Seed", min_value=0, max_value=10**9)
    seconds = forms.FloatField(label="CPU seconds a run", min_value=1, max_value=86_400)
    megabytes = forms.IntegerField(label="Megabytes a run", min_value=64, max_value=10**6)
    jobs = forms.IntegerField(label="Runs at a time", min_value=1, max_value=MAX_JOBS)
    papers_variants = forms.BooleanField(label="The paper’s 72", required=False)

    def __init__(self, data: Any, projects: list[tuple[Project, int]], plan: Plan) -> None:
        """`projects` are those on offer, each with its number of complete pages. `plan` fills in the fields."""
        super().__init__(data, initial=_initial(plan), label_suffix="")
        choices = {
            "learners": [(name, name) for name in LEARNERS],
            "base_learners": [(name, name) for name in base_learners.BASE_LEARNERS],
            "scorers": [(name, name) for name in scoring.SCORERS],
            "projects": [(str(one.pk), f"{one.name} ({pages} complete)") for one, pages in projects],
        }
        for name, offered in choices.items():
            self.fields[name] = forms.MultipleChoiceField(
                choices=offered, required=False, widget=forms.CheckboxSelectMultiple
            )
        for measure in MEASURES:
            self.fields[measure] = forms.FloatField(label=TITLES[measure], min_value=0, max_value=1)

    @property
    def limit_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("jobs", "repeats", "seed", "seconds", "megabytes")]

    @property
    def weight_fields(self) -> list[forms.BoundField]:
        return [self[measure] for measure in MEASURES]

    def plan(self) -> Plan:
        if not self.is_valid():
            raise RollerError(" ".join(f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()))
        data, variants = self.cleaned_data, []
        points = (data["base_learners"] or [base_learners.DEFAULT], data["scorers"] or [scoring.DEFAULT])
        if data["papers_variants"]:
            points = PAPER_BASE_LEARNERS, scoring.PAPER_SCORERS
        for learner in data["learners"]:
            variants += [Variant(learner, *pair) for pair in (product(*points) if learner == PAPER_LEARNER else [()])]
        return Plan(
            tuple(sorted(set(map(int, data["projects"])))),
            tuple(dict.fromkeys(variants)),
            Protocol(data["training_pages"], data["splits"], data["seed"], data["repeats"]),
            Limits(data["seconds"], data["megabytes"]),
            Weights(**{measure: data[measure] for measure in MEASURES}),
            data["jobs"],
        )


def _initial(plan: Plan) -> dict[str, Any]:
    return {
        "learners": [one.learner for one in plan.variants],
        "base_learners": [one.base_learner for one in plan.variants if one.base_learner] or [base_learners.DEFAULT],
        "scorers": [one.scorer for one in plan.variants if one.scorer] or [scoring.DEFAULT],
        "projects": list(map(str, plan.projects)),
        "jobs": plan.jobs,
        **asdict(plan.protocol),
        **asdict(plan.limits),
        **asdict(plan.weights),
    }
