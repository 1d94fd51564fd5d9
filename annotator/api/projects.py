"""The API's endpoints for projects and their members."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import projects_of
from annotator.api.endpoint import Body, Endpoint, ProjectEndpoint, operation
from annotator.models import Project, Role, Site
from annotator.services.accounts import users
from annotator.services.accounts.members import members_of, remove_member, set_role
from annotator.services.projects import MAX_NAME, change_project, create_project, delete_project
from learner.learners.factory import LEARNERS


class ProjectSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.values, help_text="Yours.")
    learner = serializers.CharField()
    live_rule = serializers.IntegerField(allow_null=True, help_text="The number of the first site's live rule.")
    created = serializers.DateTimeField()


class NewProject(Body):
    name = serializers.CharField(max_length=MAX_NAME)


class ProjectChange(Body):
    name = serializers.CharField(max_length=MAX_NAME, required=False)
    learner = serializers.ChoiceField(list(LEARNERS), required=False)


class MemberRole(Body):
    role = serializers.ChoiceField(Role.values)


class MemberSerializer(MemberRole):
    name = serializers.CharField(source="user.username")


def visible_projects(endpoint: Endpoint) -> QuerySet[Project]:
    first = Site.objects.filter(project=OuterRef("pk")).values("live_rule__number")[:1]
    return projects_of(endpoint.user).annotate(live_rule=Subquery(first)).order_by("id")


class Projects(Endpoint):
    @operation("List projects", ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.paged(visible_projects(self), ProjectSerializer)

    @operation("Create a project", ProjectSerializer, 201, body=NewProject)
    def post(self, request: Request) -> Response:
        project = create_project(self.user, self.read(NewProject)["name"])
        return Response(ProjectSerializer(visible_projects(self).get(pk=project.pk)).data, 201)


class OneProject(ProjectEndpoint):
    def needed_to_change(self) -> Role:
        return Role.OWNER if self.request.method == "DELETE" else Role.EDITOR

    @operation("Get a project", ProjectSerializer)
    def get(self, request: Request) -> Response:
        return Response(ProjectSerializer(visible_projects(self).get(pk=self.project.pk)).data)

    @operation("Change a project", ProjectSerializer, body=ProjectChange)
    def patch(self, request: Request) -> Response:
        change_project(self.project, **self.read(ProjectChange, ProjectSerializer))
        return self.get(request)

    @operation("Delete a project", None, 204)
    def delete(self, request: Request) -> Response:
        """Deletes the project and all that is in it. Only an owner may."""
        delete_project(self.project)
        return Response(status=204)


class Members(ProjectEndpoint):
    @operation("List members", MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.paged(members_of(self.project), MemberSerializer)


class OneMember(ProjectEndpoint):
    def needed_to_change(self) -> Role:
        return Role.OWNER

    @operation("Give a role", MemberSerializer, body=MemberRole)
    def put(self, request: Request, name: str) -> Response:
        """Makes the account a member if it is not one yet. For owners."""
        membership = set_role(self.project, users.named(name), self.read(MemberRole, MemberSerializer)["role"])
        return Response(MemberSerializer(membership).data)

    @operation("Remove a member", None, 204)
    def delete(self, request: Request, name: str) -> Response:
        """Takes the account out of the project. Only an owner may."""
        membership = get_object_or_404(self.project.memberships, user__username=users.plain_name(name))
        remove_member(self.project, membership.user)
        return Response(status=204)


urlpatterns = [
    path("members", Members.as_view()),
    path("members/<str:name>", OneMember.as_view()),
]
