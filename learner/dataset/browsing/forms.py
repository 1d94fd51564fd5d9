"""Follows links and sends forms without a browser, for steps on pages whose scripts play no part in them."""

from collections.abc import Callable, Iterator
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode
from w3lib.encoding import html_encoding

from learner.dataset.browsing.controls import ancestors, form_of
from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text, is_hidden
from learner.utilities.loader import snapshot_of
from learner.utilities.urls import origin_as_written
from learner.utilities.web.client import PAGE, Request
from learner.utilities.web.responses import Response

_SUBMIT = "button:not([type]), button[type=submit i], input[type=submit i]"
_HANDLERS = ("onclick", "onchange", "oninput", "onkeydown", "onkeyup", "onkeypress", "onsubmit")


class NeedsScripts(Exception):
    """The step cannot be done without a browser."""


class FormDriver:
    """Does steps on downloaded pages. It has the methods of `TabDriver`."""

    def __init__(self, download: Callable[[str, Request], Response], name: str) -> None:
        self._download, self._name = download, name
        self.page = Page("")
        self.document = Response("", 0, {})
        self._values: dict[int, str | bool] = {}
        """What was typed, ticked or chosen, by the `mem_id` of its field or option."""
        self._focused: LexborNode | None = None

    def go(self, url: str, request: Request = PAGE) -> None:
        self.document = self._download(url, request)
        self.page = Page.from_snapshot(snapshot_of(self.document, self._name), self._name)
        self._values, self._focused = {}, None

    def visible(self, find: Callable[[Page], list[LexborNode]]) -> LexborNode | None:
        for node in find(self.page):
            if not any(map(is_hidden, (node, *ancestors(node)))):
                return _unscripted(node)
        raise NeedsScripts

    def fill(self, field: LexborNode, text: str) -> None:
        self._values[field.mem_id], self._focused = text, field

    def choose(self, menu: LexborNode, option: LexborNode) -> None:
        self._values |= {one.mem_id: False for one in menu.css("option") if "multiple" not in menu.attributes}
        self._values[option.mem_id] = True

    def click(self, node: LexborNode) -> None:
        kind, link = attribute_text(node, "type").lower(), attribute_text(node, "href")
        if node.tag == "a" and link and not link.startswith(("#", "javascript:")):
            self.go(self.document.link(self.page.resolve(link)) or link)
        elif kind in ("checkbox", "radio"):
            radios = self.page.tree.css("input[type=radio i]") if kind == "radio" else ()
            self._values |= {one.mem_id: False for one in radios if one.attrs.get("name") == node.attrs.get("name")}
            self._values[node.mem_id] = kind == "radio" or not self._is_on(node, "checked")
        elif kind == "submit" or (node.tag == "button" and not kind):
            self._submit(node, node)
        else:
            raise NeedsScripts

    def press(self, key: str) -> None:
        if key != "Enter" or self._focused is None or (form := form_of(self.page, self._focused)) is None:
            raise NeedsScripts
        self._submit(self._focused, form.css_first(_SUBMIT))

    def scroll(self) -> None:
        raise NeedsScripts

    def _submit(self, inside: LexborNode, button: LexborNode | None) -> None:
        if (form := form_of(self.page, inside)) is None:
            raise NeedsScripts

        def setting(name: str) -> str:
            return (button and attribute_text(_unscripted(button), f"form{name}")) or attribute_text(form, name)

        here, is_post = self.page.url or "", setting("method").lower() == "post"
        action = self.page.resolve(setting("action")) if setting("action") else here
        # A form that would put a password into its URL is meant to be sent by a script.
        if setting("enctype").startswith(("multipart", "text")) or (
            not is_post and form.css_first("[type=password i]")
        ):
            raise NeedsScripts
        encoding = html_encoding(self.document.headers.get("content-type", ""), self.document.body)
        pairs = list(self._pairs(_unscripted(form), button))
        query = urlencode(
            pairs, encoding="utf-8" if encoding.startswith("utf") else encoding, errors="xmlcharrefreplace"
        )
        if not is_post:
            self.go(f"{action.partition('#')[0].partition('?')[0]}?{query}")
            return
        headers = {"content-type": "application/x-www-form-urlencoded", "origin": origin_as_written(here)}
        self.go(action, Request(headers | {"referer": here}, query.encode()))

    def _pairs(self, form: LexborNode, button: LexborNode | None) -> Iterator[tuple[str, str]]:
        for field in self.page.tree.css("input[name], select[name], textarea[name], button[name]"):
            name, kind, value = (
                field.attrs["name"] or "",
                attribute_text(field, "type").lower(),
                field.attrs.get("value"),
            )
            owner = form_of(self.page, field)
            if owner is None or owner.mem_id != form.mem_id or "disabled" in field.attributes:
                continue
            if field.tag == "select":
                options = field.css("option")
                chosen = [one for one in options if self._is_on(one, "selected")]
                for option in chosen if "multiple" in field.attributes else chosen[-1:] or options[:1]:
                    yield name, option.attrs["value"] or "" if "value" in option.attributes else option.text().strip()
            elif field.tag == "button" or kind in ("submit", "button", "reset", "image", "file"):
                yield from [(name, value or "")] * (button is not None and field.mem_id == button.mem_id)
            elif kind in ("checkbox", "radio"):
                yield from [(name, value or "on")] * self._is_on(field, "checked")
            else:
                yield (
                    name,
                    str(self._values.get(field.mem_id, field.text() if field.tag == "textarea" else value or "")),
                )

    def _is_on(self, node: LexborNode, attribute: str) -> bool:
        return bool(self._values.get(node.mem_id, attribute in node.attributes))


def _unscripted(node: LexborNode) -> LexborNode:
    if any(name in node.attributes for name in _HANDLERS):
        raise NeedsScripts
    return node
