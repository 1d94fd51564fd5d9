"""The base classes of the API: access, reading a body, paging, and each operation's entry in the OpenAPI schema."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from inspect import getdoc
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.api.errors import RefusalSerializer
from annotator.locking import taking_turns
from annotator.models import ApiToken, Project, Role, Site
from learner.errors import RollerError

Handler = TypeVar("Handler", bound=Callable[..., Any])
Shape = type[serializers.Serializer[Any]]

SITE = OpenApiParameter("site", int, description="A site's id. Without it, the project's first site is meant.")
ONLY_SITE = OpenApiParameter("site", int, description="A site's id. Without it, all the project's sites are meant.")

_REFUSALS = {
    400: "The request cannot be carried out as it is.",
    401: "There is no valid token.",
    403: "Your role, or the token, does not allow this.",
    404: "There is no such thing, or you are not a member of the project.",
}
_BODY_REFUSALS = {413: "The body is too large.", 415: "The body is not of the media type that is asked for."}


class Body(serializers.Serializer[Any]):
    """A request body. An unknown field is refused, so that a misspelt one does not quietly take its default."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in self.fields]):
            known = ", ".join(self.fields)
            raise serializers.ValidationError({"non_field_errors": f"There is no field {unknown[0]!r}. Use {known}."})
        return super().to_internal_value(data)


class Paging(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def operation(
    name: str, answer: Any, status: int = 200, *, body: Shape | None = None, **more: Any
) -> Callable[[Handler], Handler]:
    """Describes a handler, whose docstring says the rest. `answer` may be a shape for each media type."""
    refusals = _REFUSALS | (_BODY_REFUSALS if body else {}) | more.pop("refusals", {})
    responses = {code: OpenApiResponse(RefusalSerializer, meaning) for code, meaning in refusals.items()}
    answers = {(status, kind): one for kind, one in answer.items()} if isinstance(answer, dict) else {status: answer}

    def described(handler: Handler) -> Handler:
        return extend_schema(
            operation_id=name.lower().replace(" ", "_"),
            summary=name,
            description=getdoc(handler) or f"{name}.",
            tags=[handler.__module__.rpartition(".")[2].capitalize()],
            request=body,
            responses={**answers, **responses},
            **more,
        )(handler)

    return described


class Endpoint(APIView):
    """An address of the API. Each of its handlers is described by `operation`."""

    pagination_class = Paging
    stores_nothing = False
    """Whether a POST changes nothing, so that a viewer or a read-only token may send it."""

    @property
    def user(self) -> User:
        return access.user_of(self.request)

    def initial(self, request: Request, *arguments: Any, **named: Any) -> None:
        super().initial(request, *arguments, **named)
        changes = request.method not in access.READING_METHODS and not self.stores_nothing
        if changes and isinstance(request.auth, ApiToken) and request.auth.read_only:
            raise PermissionDenied("This token is only for reading and extracting.")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Ignores `Accept`, or a client that accepts only CSV would be turned away from a CSV download."""
        return super().perform_content_negotiation(request, force=True)

    def read(self, shape: Shape, answer: Shape | None = None) -> dict[str, Any]:
        """The request's body. Fields that only the `answer` has are passed over, so an answer can be sent back."""
        data = self.request.data
        if answer and isinstance(data, dict):
            read_only = set(answer().fields) - set(shape().fields)
            data = {name: value for name, value in data.items() if name not in read_only}
        body = shape(data=data)
        body.is_valid(raise_exception=True)
        return dict(body.validated_data)

    def flag(self, name: str) -> bool:
        return serializers.BooleanField().to_internal_value(self.request.query_params.get(name, False))

    def paged(self, rows: QuerySet[Any], shape: Shape, **context: Any) -> Response:
        paging = Paging()
        chosen = paging.paginate_queryset(rows, self.request)
        return paging.get_paginated_response(shape(chosen, many=True, context=context).data)


class ProjectEndpoint(Endpoint):
    """An endpoint within a project. Its handlers have `self.project`, and get the rest of their address."""

    project: Project
    needed_to_read = Role.VIEWER

    def dispatch(self, request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponseBase:
        self._project_id = named.pop("project_id")
        with ExitStack() as self._held:
            return super().dispatch(request, *arguments, **named)

    def initial(self, request: Request, *arguments: Any, **named: Any) -> None:
        super().initial(request, *arguments, **named)
        self.project = access.admit(
            request._request, self._project_id, to_read=self.needed_to_read, to_change=self.needed_to_change()
        )
        self._held.enter_context(taking_turns(self.project.pk))

    @cached_property
    def named_site(self) -> Site | None:
        """The site that the `site` parameter names."""
        if (named := self.request.query_params.get("site")) is None:
            return None
        if not re.fullmatch("[0-9]{1,18}", named):
            raise RollerError("The parameter `site` is the id of one of the project's sites.")
        return access.site_in(self.project, int(named))

    @cached_property
    def site(self) -> Site:
        """The named site, or else the first."""
        return self.named_site or access.site_in(self.project, None)

    def needed_to_change(self) -> Role:
        return Role.VIEWER if self.stores_nothing else Role.EDITOR
