"""What a person does in the app, by the mouse and the keys."""

from contextlib import contextmanager

from playwright.sync_api import expect


class User:
    def __init__(self, tab):
        self.tab = tab
        self.page = tab.frame_locator("#stage iframe")

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()

    def go(self, name):
        self.tab.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()
        self.tab.wait_for_load_state()

    def in_another_tab(self):
        """The same person, on the same screen."""
        other = User(self.tab.context.new_page())
        other.tab.goto(self.tab.url)
        return other

    @contextmanager
    def on_a_slow_line(self, addresses):
        """Requests to these addresses reach the server only when the block ends."""
        held, slow = [], True
        self.tab.route(addresses, lambda route: held.append(route) if slow else route.fallback())
        yield
        slow = False
        for route in held:
            route.fallback()

    def create_project(self, name):
        self.tab.get_by_label("Name").fill(name)
        self.press("Create project")

    def start_labelling(self, slots, *pages):
        """A new project with these slots and these pages of HTML, of which the first is open."""
        self.create_project("Trial")
        self.tab.get_by_label("Slot names").fill(slots)
        self.press("Add slots")
        self.go("Pages")
        files = [{"name": f"{n}.html", "mimeType": "text/html", "buffer": one.encode()} for n, one in enumerate(pages)]
        self.tab.locator("[name=files]").set_input_files(files)
        self.tab.get_by_role("link", name="Next: label").click()

    def point_at(self, element, across=0.5):
        """Moves the mouse to an element of the stored page, `across` its width."""
        self.tab.locator("#stage[data-ready]").wait_for()
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        self.tab.mouse.move(box["x"] + box["width"] * across, box["y"] + box["height"] / 2)

    def click(self, element, across=0.5):
        self.point_at(element, across)
        self.tab.mouse.down()
        self.tab.mouse.up()

    def label(self, slot, *elements):
        self.tab.locator("#stage[data-ready]").wait_for()
        self.press(slot)
        for element in elements:
            self.click(element)

    def records(self):
        """The values of each record on the right, once all is saved."""
        expect(self.tab.locator("#saving")).to_have_text("Saved")
        return self._listed(".record:not(.suggested)", ".value:not(.suggested)")

    def suggestions(self):
        """The suggested values of each record that has any, once they are fresh."""
        self.tab.locator("#studio[data-learning=false]").wait_for()
        return self._listed(".record:has(.value.suggested)", ".value.suggested")

    def _listed(self, records, values):
        return self.tab.locator(f"#record-list > {records}").evaluate_all(
            "(all, quotes) => all.map((one) => [...one.querySelectorAll(quotes)].map((quote) => quote.textContent))",
            f"{values} .quote",
        )

    def keys(self, *keys):
        self.tab.locator("#stage[data-ready]").wait_for()
        for key in keys:
            self.tab.keyboard.press(key)

    def download(self, name):
        with self.tab.expect_download() as download:
            self.tab.get_by_role("link", name=name, exact=True).click()
        return download.value.path().read_bytes()
