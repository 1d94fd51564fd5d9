"""The tables of sign-in links, API tokens and project members."""

from django.contrib.auth.models import User
from django.db import models


class SignInToken(models.Model):
    """The digest of the token in a sign-in link."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    single_use = models.BooleanField(default=False)


class ApiToken(models.Model):
    """A token with which a program acts as its user. Only its digest and its last characters are kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    read_only = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)


class Role(models.TextChoices):
    """A member's role in a project. Each may do all that those before it may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"

    def covers(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class Membership(models.Model):
    """A user's role in a project."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_role_in_a_project"),)
