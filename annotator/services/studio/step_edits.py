"""The changes that a user makes to a site's steps, and to those that their tab has recorded."""

from django.contrib.auth.models import User
from django.db import transaction
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.labelling.gestures import check_placeholders
from annotator.labelling.trail import Trail
from annotator.models import Site
from annotator.services import site_secrets
from annotator.services.site_steps import MAX_ROWS, inputs_of, set_inputs, set_steps, steps_of
from annotator.services.studio import live_tabs
from annotator.services.studio.live_tabs import StepsName
from learner.dataset.browsing.steps import Step, decode_steps
from learner.errors import RollerError


def value_of(step: Step) -> str | None:
    """What the step types, chooses or goes to."""
    return next((one for one in (step.text, step.option, step.go) if one is not None), None)


def _with_value(step: Step, value: str) -> Step:
    return replace(step, **{name: value for name in ("text", "option", "go") if getattr(step, name) is not None})


def edit(site: Site, user: User, among: StepsName, seen: Step, number: int, control: str, value: str) -> None:
    """Gives a step another control or value. `seen` is the step as the user saw it."""
    allowed = {*seen.placeholders, *(next(iter(inputs_of(site)), ()) if among != "sign_in" else ())}
    check_placeholders(f"{control} {value}", allowed)
    step = _with_value(seen, value)
    if seen.control not in (None, control):
        names = {name: control for name in ("click", "fill", "choose") if getattr(seen, name) is not None}
        step = replace(step, locator=None, **names)
    if seen.placeholders and not step.placeholders and among != "steps" and _is_sign_in(site, user, among):
        raise RollerError("That would put a secret into a step. To change it, sign in again.")
    decode_steps(as_json([step]), "The step")
    _change(site, user, among, seen, number, step)


def _is_sign_in(site: Site, user: User, among: StepsName) -> bool:
    return among == "sign_in" or live_tabs.tab_of(site, user).state.trail.signs_in


def remove(site: Site, user: User, among: StepsName, seen: Step, number: int) -> None:
    _change(site, user, among, seen, number)


@transaction.atomic
def make_input(site: Site, user: User, among: StepsName, seen: Step, number: int, name: str, lines: str) -> None:
    """Has a step take each of some values in turn. With other columns, each of their rows gets each value."""
    values = [line.strip() for line in lines.splitlines() if line.strip()]
    if value_of(seen) is None or not values or (among != "steps" and _is_sign_in(site, user, among)):
        raise RollerError("An input is one or more values, one a line, for a step that types or chooses.")
    rows = dict.fromkeys(tuple(item for item in row.items() if item[0] != name) for row in inputs_of(site) or [{}])
    if len(rows) * len(values) > MAX_ROWS:
        raise RollerError(f"With the other columns that would be over {MAX_ROWS:,} rows of inputs.")
    set_inputs(site, [dict(row) | {name: value} for row in rows for value in values])
    _change(site, user, among, seen, number, _with_value(seen, f"{{{name}}}"))


@transaction.atomic
def _change(site: Site, user: User, among: StepsName, seen: Step, number: int, *instead: Step) -> None:
    tab, own = live_tabs.idle_tab(site, user), steps_of(site.locked())
    trail = tab.state.trail
    steps = trail.steps if among == "trail" else getattr(own, among)
    if not 0 <= number < len(steps) or steps[number] != seen:
        raise RollerError("Those steps have been changed meanwhile.")
    steps = (*steps[:number], *instead, *steps[number + 1 :])
    live_tabs.set_trail(tab, replace(trail, steps=steps) if among == "trail" else trail)
    if among != "trail":
        set_steps(site, replace(own, **{among: steps}))
        _drop_unused(site, seen)


def _drop_unused(site: Site, gone: Step) -> None:
    """Forgets the secrets and the inputs that only a step which is gone had a use for."""
    steps = steps_of(site)
    unused = set(gone.placeholders) - {name for step in (*steps.sign_in, *steps.steps) for name in step.placeholders}
    if unused and site.secrets_origin:
        site_secrets.set_secrets(site, site.secrets_origin, dict.fromkeys(unused))
    if unused and not any(name in url for url in site.urls for name in unused):
        set_inputs(site, [{name: row[name] for name in row if name not in unused} for row in inputs_of(site)])


@transaction.atomic
def forget_sign_in(site: Site, user: User) -> None:
    set_steps(site, replace(steps_of(site.locked()), sign_in=()))
    site_secrets.forget_secrets(site)
    live_tabs.close(site, user)


@transaction.atomic
def adopt_trail(site: Site, user: User) -> str:
    """Makes the steps of the user's tab those of the site's start page, and returns the address that they begin at."""
    tab, own = live_tabs.idle_tab(site, user), steps_of(site.locked())
    if not (trail := tab.state.trail).start or trail.signs_in:
        raise RollerError("Finish signing in first." if trail.start else "Open an address first.")
    set_steps(site, replace(own, steps=(*(own.steps * (trail.follows == "steps")), *trail.steps)))
    for step in own.steps:
        _drop_unused(site, step)
    live_tabs.set_trail(tab, Trail(trail.start, follows="steps", earlier=trail.earlier))
    return trail.start
