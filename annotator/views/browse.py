"""Browse: the copy of a live tab's page, on which the user acts, and the steps that this comes to."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST
from msgspec.structs import replace

from annotator.access import View, in_project, requiring, site_of, user_of
from annotator.batches import as_json
from annotator.jobs import queue
from annotator.labelling.gestures import AnyGesture, click_on, control_at, link_of
from annotator.labelling.trail import Trail
from annotator.models import Project, Role, Site
from annotator.services import network, site_secrets
from annotator.services.pages.store import document_of
from annotator.services.runs.sources import set_start
from annotator.services.site_steps import inputs_of, steps_of
from annotator.services.studio import live_tabs, step_edits
from annotator.services.studio.live_tabs import Copy, StepsName, Tab
from annotator.views.frame import page_response, resource_response
from learner.dataset.browsing.steps import Step, Steps
from learner.errors import RollerError
from learner.utilities.browser.discovery import find_chromium, missing_chromium
from learner.utilities.urls import normalise_url, without_login
from learner.utilities.web.site import Site as Hosts

_PAGES_LISTED = 50
_editors_only = requiring(to_read=Role.EDITOR)


class Asked(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The body of a command. Each command reads its own fields."""

    copy: str = ""
    """The name of the copy that the user saw."""
    address: str = ""
    gestures: tuple[AnyGesture, ...] = ()
    for_runs: bool = False
    among: StepsName = "trail"
    number: int = 0
    step: Step = Step(scroll="down")
    control: str = ""
    value: str = ""
    name: str = ""
    node: int = 0


class _Row(NamedTuple):
    """A step as its list shows it."""

    step: Step
    json: str
    value: str | None
    is_secret: bool
    input_name: str
    input_values: str


@never_cache
@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    site = site_of(request)
    context = {
        "project": project,
        "pages": site.pages.defer("sketch").order_by("-id")[:_PAGES_LISTED],
        "missing_browser": None if find_chromium() else missing_chromium(),
        "state": _state(request),
    }
    return render(request, "studio/browse.html", context)


def _state(request: HttpRequest) -> dict[str, Any]:
    """What static/js/studio/browse.js shows."""
    site = site_of(request)
    tab, own, inputs = live_tabs.tab_of(site, user_of(request)), steps_of(site), inputs_of(site)
    state, trail = tab.state, tab.state.trail
    hosts = Hosts([state.home, *site_secrets.sign_in_hosts_for(site, state.home)] if state.home else [])
    context = {
        "tab": tab,
        "trail": trail,
        "start": next(iter(site.urls), ""),
        "rows": {
            "sign_in": _rows(own.sign_in, []),
            "steps": _rows(own.steps, inputs),
            "trail": _rows(trail.steps, [] if trail.signs_in else inputs),
        },
        "inputs": len(inputs),
        "is_new": bool(trail.start) and not trail.signs_in and _differs(trail, site, own),
        "for_runs": _is_meant_for_runs(trail, site, own),
        "other_host": site_secrets.origin_of(state.url) if tab.copy_name and state.url not in hosts else "",
    }
    return {
        "busy": tab.is_busy,
        "open": state.is_open,
        "needsUser": bool(state.failure or state.notice),
        "copy": tab.copy_name if state.is_open else "",
        "address": state.url if tab.copy_name else trail.start or context["start"] or _first_address(site),
        "canGoBack": bool(trail.steps or trail.earlier),
        "panel": render_to_string("studio/steps.html", context, request),
    }


def _first_address(site: Site) -> str:
    return site.pages.exclude(url="").values_list("url", flat=True).first() or ""


def _rows(steps: Sequence[Step], inputs: list[dict[str, str]]) -> list[_Row]:
    def row(step: Step) -> _Row:
        value, columns = step_edits.value_of(step), [name for name in step.placeholders if inputs and name in inputs[0]]
        is_secret = len(columns) < len(step.placeholders)
        if columns:
            return _Row(
                step,
                as_json(step),
                value,
                is_secret,
                columns[0],
                "\n".join(dict.fromkeys(one[columns[0]] for one in inputs)),
            )
        name = slugify(step.control or "", allow_unicode=True).lstrip("0123456789-")
        return _Row(step, as_json(step), value, is_secret, name or "term", value or "")

    return list(map(row, steps))


def _differs(trail: Trail, site: Site, own: Steps) -> bool:
    """Whether runs would go another way than the tab has."""
    return bool(trail.steps) or trail.start not in site.urls or (bool(own.steps) and trail.follows != "steps")


def _is_meant_for_runs(trail: Trail, site: Site, own: Steps) -> bool:
    """The first page that is kept is, and one that was searched for. A click is as often the way to a detail page."""
    if own.steps and trail.follows != "steps":
        return False
    return any(step.click is None and not step.scroll for step in trail.steps) or not (site.pages.exists() or site.urls)


@never_cache
@require_GET
@in_project
def state(request: HttpRequest, _: Project) -> HttpResponse:
    return JsonResponse(_state(request))


def _command(act: Callable[[HttpRequest, Site, Asked], dict[str, str] | None]) -> View:
    """A view that does something, all or nothing, and answers with the state."""

    @require_POST
    @in_project
    @wraps(act)
    def view(request: HttpRequest, _: Project) -> HttpResponse:
        site = site_of(request)
        try:
            with transaction.atomic():
                more = act(request, site, msgspec.json.decode(request.body, type=Asked)) or {}
        except (RollerError, msgspec.DecodeError, UnicodeError) as error:
            site.refresh_from_db()
            return JsonResponse(_state(request) | {"error": str(error)}, status=400)
        return JsonResponse(_state(request) | more)

    return view


def _open(request: HttpRequest, site: Site, asked: Asked) -> None:
    url, user = normalise_url(asked.address), user_of(request)
    if url != without_login(url):
        raise RollerError("Leave the password out here, and give it with the start page under Runs, Setup.")
    trail = live_tabs.tab_of(site, user).state.trail
    live_tabs.replay(site, user, trail.moved_to(url) if trail.start else Trail(url), network.vouched_for(user, [url]))


def _again(request: HttpRequest, site: Site, asked: Asked) -> None:
    """Tries one of the lists of steps again."""
    trail, start = live_tabs.tab_of(site, user_of(request)).state.trail, next(iter(site.urls), "")
    if asked.among == "steps":
        trail = Trail(start or trail.start, follows="steps")
    elif asked.among == "sign_in":
        trail = Trail(start or trail.start or site_secrets.home_of(site))
    if not trail.start:
        raise RollerError("Open an address first.")
    live_tabs.replay(site, user_of(request), trail, sign_in=asked.among == "sign_in")


def _back(request: HttpRequest, site: Site, _: Asked) -> None:
    if (trail := live_tabs.tab_of(site, user_of(request)).state.trail).start:
        live_tabs.replay(site, user_of(request), trail.back())


def _act(request: HttpRequest, site: Site, asked: Asked) -> None:
    if asked.gestures:
        live_tabs.perform(site, user_of(request), asked.copy, asked.gestures)


def _end_sign_in(request: HttpRequest, site: Site, asked: Asked) -> None:
    live_tabs.end_sign_in(site, user_of(request), asked.copy)


def _trust_host(request: HttpRequest, site: Site, asked: Asked) -> None:
    if home := live_tabs.idle_tab(site, user_of(request)).state.home:
        site_secrets.set_sign_in_hosts(site, home, [*site_secrets.sign_in_hosts_for(site, home), asked.address])


def _use_for_runs(request: HttpRequest, site: Site, _: Asked) -> None:
    user = user_of(request)
    vouched = live_tabs.tab_of(site, user).state.vouched
    start = step_edits.adopt_trail(site, user)
    set_start(site, start, is_vouched=site_secrets.origin_of(start) in map(site_secrets.origin_of, vouched))


def _keep(request: HttpRequest, site: Site, asked: Asked) -> dict[str, str]:
    page = live_tabs.keep(site, live_tabs.idle_tab(site, user_of(request)), asked.copy)
    if asked.for_runs:
        _use_for_runs(request, site, asked)
    queue.catch_up(site)
    return {"go": reverse("label", args=[site.project_id, page.pk])}


def _edit(request: HttpRequest, site: Site, asked: Asked) -> None:
    step_edits.edit(site, user_of(request), asked.among, asked.step, asked.number, asked.control, asked.value)


def _remove(request: HttpRequest, site: Site, asked: Asked) -> None:
    step_edits.remove(site, user_of(request), asked.among, asked.step, asked.number)


def _make_input(request: HttpRequest, site: Site, asked: Asked) -> None:
    """Inputs without their steps would only double each record, so the steps are taken for runs too."""
    step_edits.make_input(
        site, user_of(request), asked.among, asked.step, asked.number, asked.name.strip(), asked.value
    )
    if asked.among == "trail":
        _use_for_runs(request, site, asked)


def _forget_sign_in(request: HttpRequest, site: Site, _: Asked) -> None:
    step_edits.forget_sign_in(site, user_of(request))


def _close(request: HttpRequest, site: Site, _: Asked) -> None:
    live_tabs.close(site, user_of(request))


@require_POST
@in_project
def follow(request: HttpRequest, _: Project, page_id: int) -> HttpResponse:
    """Fetches what a control on a stored page leads to. The answer names the screen on which to wait for it."""
    site = site_of(request)
    page = get_object_or_404(site.pages, pk=page_id)
    try:
        document = document_of(page)
        control = control_at(document, msgspec.json.decode(request.body, type=Asked).node)
        link = without_login(link_of(document, control))
        if link and not (page.rendered and find_chromium()):
            queue.start(site, "load", urls=[link], render=page.rendered, vouched=site.vouched)
            return JsonResponse({"go": reverse("pages", args=[site.address])})
        if not link and not page.url:
            raise RollerError("This page has no address, so Roller cannot tell where that leads.")
        trail = Trail(link or page.url, () if link else (click_on(document, control),))
        live_tabs.replay(
            site, user_of(request), replace(trail, follows="steps") if trail.steps and page.url in site.urls else trail
        )
    except (RollerError, msgspec.DecodeError) as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"go": reverse("browse", args=[site.address]) + "?keep"})


def _own_tab(request: HttpRequest) -> Tab:
    return live_tabs.tab_of(site_of(request), user_of(request))


def _copy(request: HttpRequest) -> tuple[Copy, Callable[[str], str | None]]:
    """The last copy in the user's own tab, and the addresses of its resources."""
    try:
        copy = live_tabs.copy_of(_own_tab(request))
    except RollerError as error:
        raise Http404(str(error)) from error
    prefix = reverse("browse", args=[site_of(request).address]) + "resources/"
    return copy, lambda url: prefix + copy.digests[url] if url in copy.digests else None


@never_cache
@_editors_only
def frame(request: HttpRequest, _: Project) -> HttpResponse:
    copy, resource_url = _copy(request)
    return page_response(copy.document, resource_url)


@_editors_only
def resource(request: HttpRequest, _: Project, digest: str) -> HttpResponse:
    copy, resource_url = _copy(request)
    if (url := next((url for url, one in copy.digests.items() if one == digest), None)) is None:
        raise Http404("The page has no such resource.")
    found = copy.snapshot.resources[url]
    return resource_response(url, found.content_type, found.body, resource_url)


@never_cache
@_editors_only
def picture(request: HttpRequest, _: Project) -> HttpResponse:
    if not (png := live_tabs.picture_of(_own_tab(request))):
        raise Http404("No step has failed.")
    return HttpResponse(png, "image/png")


_COMMANDS = {
    "open": _open, "again": _again, "back": _back, "act": _act, "close": _close, "keep": _keep,
    "end-sign-in": _end_sign_in, "trust-host": _trust_host, "forget-sign-in": _forget_sign_in,
    "use-for-runs": _use_for_runs, "edit": _edit, "remove": _remove, "make-input": _make_input,
}  # fmt: skip

urlpatterns = [
    path("browse/", show, name="browse"),
    path("label/<int:page_id>/follow", follow),
    path("browse/state", state),
    path("browse/frame", frame),
    path("browse/resources/<slug:digest>", resource),
    path("browse/picture", picture),
    *(path(f"browse/{name}", _command(act)) for name, act in _COMMANDS.items()),
]
