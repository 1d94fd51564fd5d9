"""The tokens with which programs use the API."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from annotator.models import ApiToken
from annotator.services.accounts import digest_of
from annotator.services.slots import clean_name

PREFIX = "roller_"
"""Lets a reader, or a secret scanner, tell what a leaked token is."""


def create_token(user: User, name: str, *, read_only: bool = False) -> str:
    """Returns the token, which cannot be had again."""
    secret, name = PREFIX + secrets.token_hex(24), clean_name(name, "token", 100)
    user.api_tokens.create(name=name, digest=digest_of(secret), ending=secret[-4:], read_only=read_only)
    return secret


def use_token(secret: str) -> ApiToken | None:
    same, now = ApiToken.objects.filter(digest=digest_of(secret)), timezone.now()
    token = same.filter(user__is_active=True).select_related("user").first()
    if token and (token.last_used is None or now - token.last_used > timedelta(minutes=1)):  # spares most calls a write
        same.update(last_used=now)
    return token
