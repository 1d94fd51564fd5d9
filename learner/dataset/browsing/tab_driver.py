"""Acts on a page in the browser, given the elements of its parsed copy."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.utilities.web.client import PAGE, Request
from learner.utilities.web.responses import Response

if TYPE_CHECKING:
    from learner.utilities.browser.tab import Tab

_LATE_SECONDS = 2.0
"""How long a control may take to show after the page has come to rest."""


class TabDriver:
    """A tab, and `page`, the last copy that was taken of it. Only that copy's elements can be acted on."""

    def __init__(
        self, tab: "Tab", download: Callable[[str, Request], Response], *, looks: bool = False, layout: bool = False
    ) -> None:
        """`looks` loads images and fonts, and `layout` gives each copy its boxes and styles."""
        self.tab, self.download, self._looks, self._layout = tab, download, looks or layout, layout
        self.page = Page("")

    def go(self, url: str, request: Request = PAGE) -> None:
        if self.page.url:
            self.tab.hand_over_cookies()
        self.open(self.download(url, request))

    def open(self, document: Response) -> None:
        self.tab.open(document, self.tab.name, looks=self._looks)

    def look(self) -> Page:
        """Takes a new copy."""
        self.page = Page.from_snapshot(self.tab.capture(layout=self._layout), self.tab.name)
        return self.page

    def ask(self, action: str, nodes: Sequence[LexborNode], argument: object = None) -> list[Any]:
        """The answer of an action of `elements.js` for each element; None for one that has left the page."""
        elements = (node if node.is_element_node else node.parent or node for node in nodes)
        return self.tab.on_elements(action, list(map(self.page.number, elements)), argument)

    def first_visible(self, nodes: Sequence[LexborNode]) -> LexborNode | None:
        return next((one for one, shows in zip(nodes, self.ask("visible", nodes), strict=True) if shows), None)

    def visible(self, find: Callable[[Page], list[LexborNode]]) -> LexborNode | None:
        """Waits for one of the elements that `find` gives to show."""
        self.tab.wait_for_change()
        deadline = None
        while (node := self.first_visible(find(self.look()))) is None:
            if not self.tab.wait_for_change():
                if time.monotonic() > (deadline := deadline or time.monotonic() + _LATE_SECONDS):
                    break
                time.sleep(0.1)
        return node

    def fill(self, field: LexborNode, text: str) -> None:
        self.tab.type(text, key_by_key=bool(self.ask("select", [field])[0]))
        self.ask("typed", [field], text)

    def choose(self, menu: LexborNode, option: LexborNode) -> None:
        self.tab.begin_action()
        self.ask("choose", [option])
        self.tab.settle(timers=False)  # a choice often sends its form, or fills the next menu

    def click(self, node: LexborNode) -> bool:
        """False if the element has left the page."""
        self.tab.begin_action()
        return bool(self.ask("click", [node])[0])

    def press(self, key: str) -> None:
        self.tab.press(key)

    def scroll(self) -> None:
        self.tab.scroll(self.tab.scroll(None).height)

    def accept_error_page(self) -> None:
        """Makes the tab usable again if only the page that it went to has failed. A person may want to see that."""
        if self.tab.traffic.failure:
            self.tab.traffic.failure, self.tab.spent = None, False
