"""The API's error responses. Each has one `detail` that names the item and the cause."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.archives.transfer import Busy
from annotator.services.studio.annotations import Conflict
from learner.errors import RollerError


class RefusalSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


def answer(error: Exception, context: dict[str, Any]) -> Response | None:
    error = Throttled(60, str(error)) if isinstance(error, Busy) else error
    if isinstance(error, RollerError):
        return Response({"detail": str(error)}, 409 if isinstance(error, Conflict) else 400)
    if isinstance(error, serializers.ValidationError):
        return Response({"detail": " ".join(_sentences(error.detail))}, 400)
    if isinstance(error, RequestDataTooBig | TooManyFilesSent):
        return Response({"detail": "A request may have 20 MB of JSON, or 1,000 files."}, 413)
    return exception_handler(error, context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The response to an address that matches no route."""
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": "There is no such address. /api/ lists them; none ends in a slash."}, status=404)
    return page_not_found(request, exception)


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, field if name == "non_field_errors" else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)
