"""The links that sign users in, and the tokens with which programs use the API."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.models import ApiToken, SignInToken
from annotator.services.ontology.slots import clean_name

API_PREFIX = "roller_"
"""Lets a reader, or a secret scanner, tell what a leaked token is."""


def issue_token(user: User, *, single_use: bool = False) -> str:
    token = secrets.token_hex(24)
    SignInToken.objects.create(user=user, digest=_digest(token), single_use=single_use)
    return token


def revoke_tokens(user: User) -> None:
    SignInToken.objects.filter(user=user).delete()


@transaction.atomic
def redeem_token(token: str) -> User | None:
    stored = SignInToken.objects.filter(digest=_digest(token), user__is_active=True).select_related("user").first()
    if stored and stored.single_use:
        stored.delete()
    return stored.user if stored else None


def create_api_token(user: User, name: str, *, read_only: bool = False) -> str:
    """Returns the token, which cannot be had again."""
    secret, name = API_PREFIX + secrets.token_hex(24), clean_name(name, "token", 100)
    user.api_tokens.create(name=name, digest=_digest(secret), ending=secret[-4:], read_only=read_only)
    return secret


def use_api_token(secret: str) -> ApiToken | None:
    same, now = ApiToken.objects.filter(digest=_digest(secret)), timezone.now()
    token = same.filter(user__is_active=True).select_related("user").first()
    if token and (token.last_used is None or now - token.last_used > timedelta(minutes=1)):  # spares most calls a write
        same.update(last_used=now)
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
