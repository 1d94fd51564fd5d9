"""What a person does in the app, by the mouse and the keys."""

import re
from contextlib import contextmanager
from functools import cached_property

TABS = {
    "Label": ["Studio", "Pages", "Browse", "Slots"],
    "Data": ["Export"],
    "Scores": ["Check a sample"],
    "Runs": ["Setup"],
    "Rule": ["Versions", "Compare learners"],
}


class User:
    def __init__(self, tab):
        self.tab = tab
        self.page = tab.frame_locator("#stage iframe")
        self._waits_for_suggestions = True

    def settle(self):
        """Waits until the stored page is shown, every edit is saved, and the suggestions are up to date.

        Every action in the studio begins with this, so no test depends on which answer of the server comes first.
        """
        studio = "#studio[data-learning=false]" if self._waits_for_suggestions else "#studio"
        self.tab.locator(f"{studio} #stage[data-ready]").wait_for()

    @contextmanager
    def in_a_hurry(self):
        """Acts without waiting for saves and suggestions, for a test that holds them back."""
        self._waits_for_suggestions = False
        yield
        self._waits_for_suggestions = True

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()

    def go(self, name):
        """Goes to a tab, or to one of the screens under a tab."""
        under = next((tab for tab, screens in TABS.items() if name in screens), None)
        screens = self.tab.get_by_role("navigation", name=f"Under {under}")
        if not screens.count():
            with self.tab.expect_navigation():
                self.tab.get_by_role("navigation", name="Project").get_by_role("link", name=under or name).click()
        if under:
            screens.get_by_role("link", name=name).click()
        self.tab.wait_for_load_state()

    def in_another_tab(self):
        """The same person, on the same screen."""
        other = User(self.tab.context.new_page())
        other.tab.goto(self.tab.url)
        if "/label/" in self.tab.url:
            other.settle()
        return other

    @contextmanager
    def on_a_slow_line(self, addresses):
        """Requests to these addresses reach the server only when the block ends."""
        held, slow = [], True
        self.tab.route(addresses, lambda route: held.append(route) if slow else route.fallback())
        with self.in_a_hurry():
            yield
        slow = False
        for route in held:
            route.fallback()

    @cached_property
    def _csrf(self):
        return {"X-CSRFToken": re.search(r'CSRFToken": "(\w+)"', self.tab.request.get("/account/").text())[1]}

    def call_api(self, method, path, **body):
        answer = self.tab.request.fetch(f"/api/v1/{path}", method=method, headers=self._csrf, data=body or None)
        assert answer.ok, answer.text()
        return answer.json()

    def open_project(self, screen, name="Trial", slots="", pages=()):
        """Opens a screen of a new project. It is set up through the API, which spares loading three other screens."""
        project = f"projects/{self.call_api('POST', 'projects', name=name)['id']}"
        if slots:
            self.call_api("POST", f"{project}/slots", paths=slots.split(", "))
        for number, html in enumerate(pages):
            self.call_api("POST", f"{project}/pages", html=html, name=f"{number}.html")
        self.tab.goto(f"/{project}/{screen}/")

    def start_labelling(self, slots, *pages):
        """Opens the studio on the first of these pages of HTML, in a new project with these slots."""
        self.open_project("label", slots=slots, pages=pages)
        self.settle()

    def open_demo(self, screen):
        """Opens a screen of a new copy of the demo project."""
        made = self.tab.request.post("/projects/demo", headers=self._csrf, max_redirects=0)
        self.tab.goto(f"{made.headers['location']}{screen}/")

    def point_at(self, element, across=0.5):
        """Moves the mouse to an element of the stored page, `across` its width."""
        self.settle()
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        self.tab.mouse.move(box["x"] + box["width"] * across, box["y"] + box["height"] / 2)

    def click(self, element, across=0.5):
        self.point_at(element, across)
        self.tab.mouse.down()
        self.tab.mouse.up()

    def label(self, slot, *elements):
        self.settle()
        self.press(slot)
        for element in elements:
            self.click(element)

    def records(self):
        """The values of each record on the right."""
        return self._listed(".record:not(.suggested)", ".value:not(.suggested)")

    def suggestions(self):
        """The suggested values of each record that has any."""
        return self._listed(".record:has(.value.suggested)", ".value.suggested")

    def _listed(self, records, values):
        self.settle()
        return self.tab.locator(f"#record-list > {records}").evaluate_all(
            "(all, quotes) => all.map((one) => [...one.querySelectorAll(quotes)].map((quote) => quote.textContent))",
            f"{values} .quote",
        )

    def keys(self, *keys):
        for key in keys:
            self.settle()
            self.tab.keyboard.press(key)

    def download(self, name):
        with self.tab.expect_download() as download:
            self.tab.get_by_role("link", name=name, exact=True).click()
        return download.value.path().read_bytes()

    def settle_tab(self):
        """Waits until the live tab has answered, and its copy is shown."""
        self.tab.locator("#browse[data-busy=false]").wait_for()

    def browse(self, url):
        self.tab.get_by_label("Address", exact=True).fill(url)
        self.press("Open")
        self.settle_tab()

    def use(self, control):
        """Clicks a control on the copy of the live page."""
        self.settle_tab()
        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        self.tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def type_into(self, field, text, *keys):
        self.use(field)
        self.tab.keyboard.type(text)
        for key in keys:
            self.tab.keyboard.press(key)

    def steps(self, title):
        self.settle_tab()
        return self.tab.get_by_role("region", name=title).locator("li .spacer").all_text_contents()

    def keep(self):
        self.settle_tab()
        self.press("Keep this page for labelling")
        self.settle()
