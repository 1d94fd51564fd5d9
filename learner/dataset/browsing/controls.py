"""Finds a page's fields, buttons and links by the names under which a person sees them."""

import unicodedata
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from learner.dataset.browsing.steps import ControlHint, Step
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.page.text import attribute_text, joined_text, reader_text

_NO_TEXT = "".join(
    f":not([type={kind} i])" for kind in ["hidden", "submit", "button", "image", "reset", "checkbox", "radio", "file"]
)
FIELDS = f'input{_NO_TEXT}, textarea, [contenteditable=""], [contenteditable=true]'
MENUS = "select, [role=combobox], [role=listbox], [aria-haspopup]"
CLICKABLE = (
    "a, button, summary, input[type=submit i], input[type=button i], input[type=image i], input[type=checkbox i], "
    "input[type=radio i], [onclick], [role=button], [role=link], [role=tab], [role=menuitem], [role=option], "
    "[role=checkbox], [role=radio], [role=switch]"
)
_LABELLED = ("input", "select", "textarea")
_LONGEST_NAME = 80


def comparable(name: str) -> str:
    """A name without case, and without the colon or the asterisk of a label."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).strip(" :*")


def names_of(page: Page, node: LexborNode) -> list[str]:
    """What a person may call a control, the best name first."""
    own_id, is_labelled = attribute_text(node, "id"), node.tag in _LABELLED
    labels = page.tree.css(f"label[for={css_string(own_id)}]") if own_id and is_labelled else []
    labels += [one for one in ancestors(node) if one.tag == "label" and is_labelled]
    labels += [one for name in attribute_text(node, "aria-labelledby").split() for one in _with_id(page, name)]
    names = [joined_text(one for one in label.iter(include_text=True) if one.tag not in _LABELLED) for label in labels]
    is_button = attribute_text(node, "type").lower() in ("submit", "button", "reset")
    names += [attribute_text(node, "value")] * is_button + [reader_text(node)] * (not is_labelled)
    names += [attribute_text(node, name) for name in ("placeholder", "aria-label", "title", "alt")]
    names += [attribute_text(one, "alt") or attribute_text(one, "aria-label") for one in node.css("img, svg")[:1]]
    names += [_text_before(node)] * (is_labelled and not is_button and not labels)
    return [name.strip(" :*：") for name in names if comparable(name)]


def name_of(page: Page, node: LexborNode) -> str:
    """The name under which a step records a control."""
    names = (*names_of(page, node), attribute_text(node, "name"), attribute_text(node, "id"))
    return next((name for name in names if 0 < len(name) <= _LONGEST_NAME), "")


def hint_for(page: Page, node: LexborNode) -> ControlHint:
    return ControlHint(locate(page, node).xpath, attribute_text(node, "id"), attribute_text(node, "name"))


def candidates(page: Page, step: Step, name: str) -> list[LexborNode]:
    """The controls that a step may mean, the likeliest first. A name that is merely similar is not enough."""
    kinds = FIELDS if step.fill is not None else MENUS if step.choose is not None else CLICKABLE
    controls, wanted, hint = page.tree.css(kinds), comparable(name), step.locator or ControlHint()
    found = [one for one in controls if wanted in map(comparable, names_of(page, one))]
    found += [one for one in controls if name and name in (attribute_text(one, "name"), attribute_text(one, "id"))]
    if step.click is not None:
        found += with_text(page, name)
    if hint.xpath or hint.id:
        found.sort(key=lambda one: (attribute_text(one, "id") != hint.id, hint_for(page, one).xpath != hint.xpath))
    if not (step.click and step.placeholders):  # the control may have got another name
        found += [one for one in page.tree.css("[id]") if hint.id and attribute_text(one, "id") == hint.id]
        found += [one for one in controls if step.click is None and attribute_text(one, "name") == hint.name != ""]
        if not name:  # a control without a name, such as an icon, is known by its place alone
            found += [one for one in page.elements if hint.xpath and hint_for(page, one).xpath == hint.xpath]
    return [one for one in found if not is_disabled(one)]


def with_text(page: Page, text: str) -> list[LexborNode]:
    """The innermost elements that say just this. Scripts can make any of them a button."""
    wanted, body = comparable(text), page.tree.body
    texts = (one for one in body.traverse(include_text=True) if one.is_text_node) if body and wanted else ()
    found = (one.parent for one in texts if comparable(one.text_content or "") == wanted)
    return [one for one in found if one and one.tag not in ("script", "style", "option")]


def option_named(menu: LexborNode, name: str) -> LexborNode | None:
    options, wanted = menu.css("option"), comparable(name)
    by_text = (one for one in options if comparable(one.text()) == wanted)
    return next(by_text, None) or next((one for one in options if attribute_text(one, "value") == name), None)


def is_disabled(node: LexborNode) -> bool:
    """Pagers mark the control, or the item around it, by an attribute or by a class."""
    for one in (node, node.parent):
        attributes = one.attributes if one and one.is_element_node else {}
        names = (attributes.get("class") or "").lower().split()
        by_class = any(name.endswith("disabled") and ":" not in name and "not" not in name for name in names)
        if by_class or "disabled" in attributes or attributes.get("aria-disabled") == "true":
            return True
    return False


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def form_of(page: Page, node: LexborNode) -> LexborNode | None:
    named = _with_id(page, attribute_text(node, "form"))
    return next((one for one in (*named, *ancestors(node)) if one.tag == "form"), None)


def _with_id(page: Page, name: str) -> list[LexborNode]:
    return page.tree.css(f"[id={css_string(name)}]")[:1] if name else []


def _text_before(field: LexborNode) -> str:
    """Older pages put a field's name before it, or in the cell before its own, without a `label`."""
    for start in (field, *list(ancestors(field))[:2]):
        node = start.prev
        while node is not None:
            if node.is_element_node and (node.tag in _LABELLED or node.css_first(", ".join(_LABELLED))):
                return ""
            if text := joined_text([node]):
                return text
            node = node.prev
    return ""


def css_string(text: str) -> str:
    return '"' + "".join(one if one.isalnum() else f"\\{ord(one):x} " for one in text) + '"'
