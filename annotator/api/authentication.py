"""Authentication of API requests by a bearer token."""

from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.models import ApiToken
from annotator.services.accounts.tokens import use_api_token


class BearerToken(TokenAuthentication):
    """The check of an `Authorization: Bearer` header against the stored API tokens."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if token := use_api_token(key):
            return token.user, token
        raise AuthenticationFailed("That token is not valid. It may have been revoked.")


class BearerTokenScheme(TokenScheme):  # type: ignore[no-untyped-call]
    """The token's entry in the OpenAPI schema, which finds this class by its being defined."""

    target_class = "annotator.api.authentication.BearerToken"
    name = "token"
