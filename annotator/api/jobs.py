"""The API's endpoints for starting to learn, and for watching and cancelling jobs."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import disk
from annotator.api.endpoint import SITE, ProjectEndpoint, operation
from annotator.jobs import queue
from annotator.models import Job
from annotator.services.rules.learning import start_learning


class JobSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    site = serializers.IntegerField(source="site_id")
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    active = serializers.BooleanField(help_text="Whether it is queued or running. Ask again until it is not.")
    progress = serializers.FloatField(help_text="From 0 to 1, while it runs.")
    message = serializers.SerializerMethodField(help_text="What it is doing or, once it has ended, what came of it.")
    problems = serializers.ListField(child=serializers.CharField())
    created = serializers.DateTimeField()
    ended = serializers.DateTimeField(allow_null=True)

    def get_message(self, job: Job) -> str:
        return disk.WAITING if job.active and disk.is_full() else job.message


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class Learn(ProjectEndpoint):
    @operation("Learn a rule", JobSerializer, 202, parameters=[SITE])
    def post(self, request: Request) -> Response:
        """Starts a job that learns a rule from the site's labels, as the Learn button does."""
        return accepted(start_learning(self.site))


class Jobs(ProjectEndpoint):
    @operation("List jobs", JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The newest first."""
        return self.paged(self.project.jobs.defer("arguments").order_by("-id"), JobSerializer)


class OneJob(ProjectEndpoint):
    @operation("Get a job", JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        return Response(JobSerializer(get_object_or_404(self.project.jobs, pk=job_id)).data)


class CancelJob(ProjectEndpoint):
    @operation("Cancel a job", JobSerializer, 202)
    def post(self, request: Request, job_id: int) -> Response:
        """A queued job ends at once, and a running one shortly."""
        job = get_object_or_404(self.project.jobs, pk=job_id)
        queue.cancel(job)
        job.refresh_from_db()
        return accepted(job)


urlpatterns = [
    path("learn", Learn.as_view()),
    path("jobs", Jobs.as_view()),
    path("jobs/<int:job_id>", OneJob.as_view()),
    path("jobs/<int:job_id>/cancel", CancelJob.as_view()),
]
