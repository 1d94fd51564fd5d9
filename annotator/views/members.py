"""The screen on which a project is shared."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import owners_change, requiring, site_of, user_of
from annotator.models import Project, Role
from annotator.services.accounts import users
from annotator.services.accounts.members import add_member, members_of, remove_member, set_role
from annotator.views.feedback import action, showing_errors


@owners_change
def show(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            add_member(project, users.named(request.POST.get("name", "")), request.POST.get("role", ""))
            return redirect("members", site_of(request).address)
    members = members_of(project)
    owners = [member for member in members if member.role == Role.OWNER]
    context = {
        "project": project,
        "members": members,
        "only_owner": owners[0] if len(owners) == 1 else None,
        "roles": Role.choices,
        "alone": users.everyone().count() == 1,
        "typed": request.POST.get("name", ""),
    }
    return render(request, "projects/members.html", context)


@action("members", owners_change)
def change(request: HttpRequest, project: Project, member_id: int) -> None:
    user = get_object_or_404(project.memberships, pk=member_id).user
    membership = set_role(project, user, request.POST.get("role", ""))
    messages.success(request, f"The role of {user.username} is now {membership.role}.")


@action("members", owners_change)
def remove(request: HttpRequest, project: Project, member_id: int) -> None:
    user = get_object_or_404(project.memberships.exclude(user=user_of(request)), pk=member_id).user
    remove_member(project, user)
    messages.success(request, f"Removed {user.username}.")


@require_POST
@requiring(to_change=Role.VIEWER)
def leave(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        remove_member(project, user_of(request))
        messages.success(request, f"You have left “{project.name}”.")
    return redirect("projects")


urlpatterns = [
    path("members/", show, name="members"),
    path("members/<int:member_id>/role", change, name="change-member"),
    path("members/<int:member_id>/remove", remove, name="remove-member"),
    path("leave", leave, name="leave-project"),
]
