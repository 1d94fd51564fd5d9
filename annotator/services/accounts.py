"""The owner of this Roller, and the links that sign them in."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction

from annotator.demo.project import create_demo
from annotator.models import SignInToken

OWNER = "owner"


@transaction.atomic
def owner() -> User:
    """The first start makes the owner, with the demo project."""
    user = User.objects.filter(username=OWNER).first()
    if user is None:
        user = User.objects.create_superuser(OWNER)
        create_demo(user)
    return user


def issue_token(user: User, *, single_use: bool = False) -> str:
    token = secrets.token_hex(24)
    SignInToken.objects.create(user=user, digest=digest_of(token), single_use=single_use)
    return token


def revoke_tokens(user: User) -> None:
    SignInToken.objects.filter(user=user).delete()


@transaction.atomic
def redeem_token(token: str) -> User | None:
    stored = SignInToken.objects.filter(digest=digest_of(token), user__is_active=True).select_related("user").first()
    if stored is None:
        return None
    if stored.single_use:
        stored.delete()
    return stored.user


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
