"""Encryption of the secrets that Roller must read again, so that a copy of the database alone does not reveal them."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from learner.errors import RollerError

_SALT = "annotator.services.sealing"
"""Part of the key of every stored secret, so it must never change."""


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac(_SALT, "", algorithm="sha256").digest()))


def encrypt(secret: bytes) -> str:
    return _cipher().encrypt(secret).decode()


def decrypt(sealed: str, what: str) -> bytes:
    try:
        return _cipher().decrypt(sealed)
    except InvalidToken:
        raise RollerError(f"The {what} cannot be read, because Roller's secret key has changed. Set anew.") from None
