"""The responses to a request that failed, for a browser, a script or a program."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.log import log_response
from django.views import defaults

from annotator import disk
from learner.utilities.full_disk import is_full_disk


def server_error(request: HttpRequest) -> HttpResponse:
    if is_full_disk(sys.exception()):
        return _no_room(request)
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": "Something went wrong. The server's log has the details."}, status=500)
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The handler of status 400, which Django also gives when it cannot save the session on a full disk."""
    return _no_room(request) if is_full_disk(exception) else defaults.bad_request(request, exception)


def _no_room(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/v1/") or request.content_type == "application/json":
        response: HttpResponse = JsonResponse({"detail": disk.FULL}, status=507)
    else:
        response = HttpResponse(render_to_string("507.html", {"cause": disk.FULL}), status=507)
    log_response("The disk is full: %s", request.path, response=response, request=request)  # in place of a traceback
    return response
