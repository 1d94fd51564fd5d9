"""Accounts with passwords, which the operator adds, resets and removes. Nobody but its holder ever knows a password."""

import axes.utils
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotator.models import Role
from annotator.services.accounts import tokens
from learner.errors import RollerError

OWNER = "owner"
"""The account that the first start makes."""


def plain_name(typed: str) -> str:
    return User.normalize_username(typed).strip().lower()


def everyone() -> QuerySet[User]:
    return User.objects.order_by("username")


def named(typed: str) -> User:
    if user := User.objects.filter(username=plain_name(typed)).first():
        return user
    raise RollerError(f"There is no account “{typed.strip()}”. Whoever runs this server can add one.")


def add(typed: str) -> User:
    name = plain_name(typed)
    if name == OWNER or User.objects.filter(username=name).exists():
        raise RollerError(f"The name “{name}” is taken.")
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise RollerError(f"“{name}” cannot be a name: use up to 150 letters, digits and @ . + - _") from error
    return User.objects.create_user(name)


@transaction.atomic
def reset(user: User) -> User:
    """Ends the user's password, and with it the sessions and links that were signed with it."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    tokens.revoke_tokens(user)
    axes.utils.reset(username=user.username)
    return user


def password_path(user: User) -> str:
    number = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("choose-password", args=[number, default_token_generator.make_token(user)])


@transaction.atomic
def remove(user: User, heir: User | None = None) -> None:
    for membership in user.memberships.filter(role=Role.OWNER).select_related("project"):
        project = membership.project
        if not project.memberships.filter(role=Role.OWNER).exclude(user=user).exists():
            if heir is None or heir == user:
                raise RollerError(f"{user.username} alone owns “{project.name}”. Name someone else with --heir.")
            project.memberships.update_or_create(user=heir, defaults={"role": Role.OWNER})
    user.memberships.all().delete()
    user.delete()
