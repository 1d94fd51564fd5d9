"""A user who knows a site's true records, and touches the studio only where the screen differs from them."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Page as Tab

Shown = dict[str, Any]
_EYES = Path(__file__).with_suffix(".js").read_text("utf-8")
_PATIENCE = 10
"""Actions a slot after which the user gives up on a page."""


class Wanted(NamedTuple):
    slot: str
    place: Shown


@dataclass
class Effort:
    actions: Counter[str] = field(default_factory=Counter)
    """Given, corrected and rejected."""
    ways: Counter[str] = field(default_factory=Counter)
    highlight: list[float] = field(default_factory=list)
    suggestions: list[float] = field(default_factory=list)
    """Milliseconds."""
    log: list[str] = field(default_factory=list)


class User:
    def __init__(self, tab: Tab, same: Callable[[str], Hashable]) -> None:
        """`same` gives equal keys to texts that count as one value."""
        self._tab, self._same, self.effort = tab, same, Effort()

    def slot_names(self) -> dict[int, str]:
        pairs = self._tab.locator("[data-slot]").evaluate_all(
            "(all) => all.map((b) => [+b.dataset.slot, b.dataset.name])"
        )
        return dict(pairs)

    def look(self) -> None:
        """Gets ready to read the page that the studio has just opened."""
        self._tab.wait_for_selector("#stage[data-ready]")
        self._tab.evaluate(_EYES)

    def settled(self) -> Shown:
        """The page's labels and suggestions, once the last edit is saved and learnt from."""
        self._tab.wait_for_selector("#studio[data-learning=false]")
        state: Shown = self._tab.evaluate("user.state()")
        return state

    def accept(self, names: dict[int, str], suggestion: Shown) -> None:
        labels = len(self.settled()["labels"])
        self._choose(names[suggestion["slot"]])
        self._tab.evaluate("(place) => user.select(place)", suggestion["place"])
        self._tab.keyboard.press("a")
        self._tab.wait_for_function("(count) => user.state().labels.length > count", arg=labels)

    def put_right(self, wanted: list[Wanted]) -> bool:
        """Labels what is missing from the top down, then rejects what is too much. False if the user gives up."""
        self.look()
        names, wanted = self.slot_names(), list(wanted)
        for _ in range(_PATIENCE * len(names)):
            self._tab.wait_for_selector("#studio[data-learning=false]")
            state = self._tab.evaluate("user.state()")
            missing, extra = self._compare(wanted, [*state["labels"], *state["suggestions"]], names)
            while missing and not self._label(
                missing[0], [one for one in extra if names[one["slot"]] == missing[0].slot]
            ):
                wanted.remove(missing.pop(0))
            if not missing and not extra:
                break
            if not missing:
                slot = names[extra[0]["slot"]]
                self._reject(slot, extra[0], absent=all(one.slot != slot for one in wanted))
        self._tab.wait_for_selector("#studio[data-learning=false]")
        times = self._tab.evaluate("user.times()")
        self.effort.highlight += times["highlight"]
        self.effort.suggestions += times["suggestions"]
        return not missing and not extra

    def _compare(
        self, wanted: list[Wanted], shown: list[Shown], names: dict[int, str]
    ) -> tuple[list[Wanted], list[Shown]]:
        """Equal texts of a slot are paired off, the nearest first."""
        by_text: dict[Hashable, list[int]] = {}
        for at, one in enumerate(shown):
            by_text.setdefault((names[one["slot"]], self._same(one["place"]["quote"])), []).append(at)

        def distance(one: Shown, other: Shown) -> tuple[int, int]:
            return abs(one["node"] - other["node"]), abs(one.get("before", 0) - other.get("before", 0))

        pairs = sorted(
            (distance(one.place, shown[at]["place"]), number, at)
            for number, one in enumerate(wanted)
            for at in by_text.get((one.slot, self._same(one.place["quote"])), ())
        )
        missing, extra = dict(enumerate(wanted)), dict(enumerate(shown))
        for _, number, at in pairs:
            if number in missing and at in extra:
                del missing[number], extra[at]
        return list(missing.values()), list(extra.values())

    def _label(self, wanted: Wanted, wrong: list[Shown]) -> bool:
        tab, place = self._tab, wanted.place
        self._choose(wanted.slot)
        if (aim := tab.evaluate("(place) => user.aim(place)", place)) is None:
            self.effort.log.append(f"cannot see {wanted.slot} {place['quote'][:60]!r}")
            return False
        if aim["way"] == "metadata":
            if not self._take_metadata(place):
                self.effort.log.append(f"is not offered {wanted.slot} {place['quote'][:60]!r}")
                return False
        elif aim["way"] == "inspector":
            self._inspect(place)
        else:
            if aim["shift"]:
                tab.keyboard.down("Shift")
            tab.mouse.move(*aim["points"][0])
            tab.mouse.down()
            tab.mouse.move(*aim["points"][-1])
            tab.mouse.up()
            if aim["shift"]:
                tab.keyboard.up("Shift")
        self.effort.ways[aim["way"]] += 1
        self._count("corrected" if wrong else "given", wanted.slot, place, wrong[0]["place"] if wrong else None)
        return True

    def _inspect(self, place: Shown) -> None:
        self._tab.evaluate("(place) => user.select(place)", place)
        self._tab.keyboard.press("p")
        self._tab.get_by_label("Select the part").fill(place["quote"])
        self._tab.keyboard.press("Enter")

    def _take_metadata(self, place: Shown) -> bool:
        tab = self._tab
        tab.keyboard.press("Escape")
        with tab.expect_response("**/sources*") as answer:
            tab.keyboard.press("i")
        tab.wait_for_selector("#inspector[open]")
        nodes = [one["place"]["node"] for one in answer.value.json()["sources"]]
        if place["node"] not in nodes:
            tab.keyboard.press("Escape")
            return False
        tab.locator("#inspector [data-part=cut]").nth(nodes.index(place["node"])).click()
        tab.get_by_label("Select the part").fill(place["quote"])
        tab.keyboard.press("Enter")
        return True

    def _reject(self, slot: str, value: Shown, *, absent: bool) -> None:
        self._choose(slot)
        self._tab.evaluate("(place) => user.select(place)", value["place"])
        self._tab.keyboard.press("m" if absent else "x")
        self._count("rejected", slot, value["place"], None)

    def _choose(self, slot: str) -> None:
        button = self._tab.locator("#slots").get_by_role("button", name=slot, exact=True)
        if key := button.get_attribute("aria-keyshortcuts"):
            self._tab.keyboard.press(key)
        else:
            button.click()

    def _count(self, action: str, slot: str, place: Shown, shown: Shown | None) -> None:
        self.effort.actions[action] += 1
        instead = f" (shown: {shown['quote'][:60]!r})" if shown else ""
        self.effort.log.append(f"{action} {slot} {place['quote'][:60]!r} at node {place['node']}{instead}")

    def go_on(self) -> None:
        """Accepts the page, and follows the app to the one that it proposes."""
        self._tab.wait_for_selector("#next-page[data-advised]")
        state = self._tab.evaluate("user.state()")
        if not state["labels"] and not state["suggestions"]:
            self._tab.keyboard.press("0")
            self._tab.wait_for_selector("#completion[data-state=complete]")
            self._tab.wait_for_selector("#saving[data-status=saved]")
        with self._tab.expect_navigation():
            self._tab.evaluate("document.body.dataset.done = ''")
            self._tab.keyboard.press("d")
            self._tab.wait_for_selector("#lacking[open], body:not([data-done])")
            if self._tab.is_visible("#lacking"):
                self.effort.log.append("confirmed that the page lacks a slot")
                self._tab.get_by_role("button", name="Mark it complete").click()
