"""What a user does on the copy of a live page, and the steps that this becomes."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from annotator.labelling.places import element_of, lineage
from learner.dataset.browsing import controls
from learner.dataset.browsing.steps import PLACEHOLDER, Key, Step
from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text, reader_text
from learner.errors import RollerError

ONE_TIME_CODE = "one-time code"
"""The name of the secret that a site asks for anew at each sign-in."""

_SURELY_A_CODE = re.compile(
    r"one.?time|(?<![a-z])(t?otp|2fa|mfa)(?![a-z])|(verification|security|sign.?in|auth\w*).?code"
)
_PERHAPS_A_CODE = re.compile(r"code|token|(?<![a-z])(pin|tan)(?![a-z])|digit|c[oó]digo|codice|kod")
_CODE_BOXES = 8


class Gesture(Struct, frozen=True, tag_field="type", tag=True, forbid_unknown_fields=True):
    """One thing that the user did, as the browser sends it. `node` is an element's number in the copy."""


class Click(Gesture, frozen=True):
    node: int


class Type(Gesture, frozen=True):
    node: int
    text: str
    secret: bool = False
    """Whether the user asked to keep it secret, which a password or a code is anyway."""


class Choose(Gesture, frozen=True):
    node: int
    """The option."""


class Press(Gesture, frozen=True):
    key: Key


class Scroll(Gesture, frozen=True):
    pass


AnyGesture = Click | Type | Choose | Press | Scroll


class Recording(Struct):
    """The steps that some gestures come to."""

    steps: list[Step] = []
    secrets: dict[str, str] = {}
    """What was typed for their placeholders."""
    link: str = ""
    """Where the step leads, if it is a click on an ordinary link and nothing else."""
    is_probe: bool = False
    """Whether it is a scroll, or a click on what seems to be no control. It is a step only if the page changes."""


def recorded(page: Page, gestures: Sequence[AnyGesture], earlier: Sequence[Step], inputs: Collection[str]) -> Recording:
    """`earlier` are the steps of a sign-in that is under way. `inputs` are the names that a typed text may hold."""
    made = Recording()
    for gesture in gestures:
        match gesture:
            case Click(node):
                made.steps.append(click_on(page, control := control_at(page, node)))
                made.is_probe = not _is_one_of(page, control, controls.CLICKABLE)
                made.link = link_of(page, control)
            case Type(node, text, is_secret):
                field = _element(page, node, controls.FIELDS)
                step = Step(fill=controls.name_of(page, field), text=text, locator=controls.hint_for(page, field))
                if text and (kind := secret_kind(page, field, signing_in=bool(earlier)) or is_secret * "secret"):
                    made.secrets[name := _secret_name(kind, step, (*earlier, *made.steps))] = text
                    step = replace(step, text=f"{{{name}}}")
                else:
                    check_placeholders(text, inputs)
                made.steps.append(step)
            case Choose(node):
                option = _element(page, node, "select option")
                menu = next(one for one in lineage(option) if one.tag == "select")
                name, hint = controls.name_of(page, menu), controls.hint_for(page, menu)
                made.steps.append(Step(choose=name, option=" ".join(option.text().split()), locator=hint))
            case Press(key):
                made.steps.append(Step(press=key))
            case Scroll():
                made.steps, made.is_probe = [*made.steps, Step(scroll="down")], True
    return made if len(gestures) == 1 else Recording(made.steps, made.secrets)


def check_placeholders(text: str, allowed: Collection[str]) -> None:
    """Nobody gets a stored secret typed into a field of their choice by writing its name."""
    for name in PLACEHOLDER.findall(text):
        if name not in allowed:
            raise RollerError(f"{{{name}}} stands for a column of the inputs, and there is none of that name.")


def control_at(page: Page, node: int) -> LexborNode:
    """The link, button or box that an element is in or is the label of. Scripts can make a button of any element."""
    element = element_of(page, node)
    clickable = {one.mem_id: one for one in page.tree.css(controls.CLICKABLE)}
    for one in lineage(element):
        if one.mem_id in clickable:
            return one
        if one.tag == "label":
            named = page.tree.css(f"[id={controls.css_string(attribute_text(one, 'for'))}]") * ("for" in one.attributes)
            return next((box for box in (*named, *one.css("input")) if box.mem_id in clickable), element)
    return element


def click_on(page: Page, control: LexborNode) -> Step:
    """The step that clicks a control: by its name if that leads back to it, and else by its place."""
    name = controls.name_of(page, control) or reader_text(control)[:80]
    step = Step(click=name, locator=controls.hint_for(page, control))
    found = [] if PLACEHOLDER.search(name) else controls.candidates(page, step, name)
    is_named = any(one.mem_id == control.mem_id for first in found[:1] for one in lineage(first))
    return step if is_named else replace(step, click="")


def link_of(page: Page, control: LexborNode) -> str:
    """The URL of an ordinary link, or nothing."""
    href = attribute_text(control, "href") if control.tag in ("a", "area") else ""
    url = page.resolve(href) if href and not re.match(r"#(?![/!])", href) else ""
    return url if url.startswith(("http://", "https://")) else ""


def secret_kind(page: Page, field: LexborNode, *, signing_in: bool) -> str:
    """The name of the secret that a field takes, or nothing. While `signing_in`, weaker signs of a code count."""
    said = [attribute_text(field, name) for name in ("autocomplete", "name", "id")]
    words = " ".join((*said, *controls.names_of(page, field)[:1])).lower()
    if _SURELY_A_CODE.search(words):
        return ONE_TIME_CODE
    if attribute_text(field, "type").lower() == "password" or said[0].endswith("-password"):
        return "password"
    is_short = attribute_text(field, "inputmode") == "numeric" or attribute_text(field, "maxlength") in tuple("14568")
    is_alone = len(page.tree.css(controls.FIELDS)) <= _CODE_BOXES and not page.tree.css_first("[type=password i]")
    return ONE_TIME_CODE if signing_in and is_alone and (is_short or _PERHAPS_A_CODE.search(words)) else ""


def same_field(one: Step, other: Step) -> bool:
    """Whether two steps fill or choose in one control. An error message above it may have moved it."""

    def known_by(step: Step) -> object:
        hint = step.locator
        return step.fill, step.choose, hint and (hint.id, hint.name, "" if hint.id or hint.name else hint.xpath)

    return (one.fill, one.choose) != (None, None) and known_by(one) == known_by(other)


def _secret_name(kind: str, step: Step, earlier: Sequence[Step]) -> str:
    taken = {name for one in earlier if not same_field(one, step) for name in one.placeholders}
    return next(name for number in count(1) if (name := f"{kind} {number}".removesuffix(" 1")) not in taken)


def _is_one_of(page: Page, element: LexborNode, selector: str) -> bool:
    return any(one.mem_id == element.mem_id for one in page.tree.css(selector))


def _element(page: Page, node: int, selector: str) -> LexborNode:
    if not _is_one_of(page, element := element_of(page, node), selector):
        raise RollerError("That is not a field.")
    return element
