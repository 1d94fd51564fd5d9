"""What a person does once is done once, and a screen that is left open or come back to stays true."""

from playwright.sync_api import expect


def test_a_second_click_on_a_slow_form_makes_no_second_project(user):
    user.tab.goto("/")
    user.press("Start from slots or an ontology")
    user.tab.get_by_label("Name", exact=True).fill("Only once")
    user.tab.get_by_role("button", name="Create project").evaluate(
        """(button) => {
            button.click();
            addEventListener("submit", (event) => sessionStorage.setItem("held", event.defaultPrevented));
            button.click();
        }"""
    )
    user.tab.wait_for_url("**/projects/**")
    assert user.tab.evaluate("sessionStorage.held") == "true"


def test_a_reload_keeps_the_webhooks_secret(user):
    user.open_project("runs/setup")
    user.tab.get_by_label("Webhook address").fill("https://hooks.example/a")
    user.press("Save the webhook")
    user.tab.locator(".secret").wait_for()
    user.tab.wait_for_load_state()
    assert user.tab.reload().request.method == "GET"


def test_a_poll_that_is_refused_is_the_last(user):
    user.tab.clock.install()
    user.open_project("runs")
    polls = []
    user.tab.on("request", lambda request: "/progress" in request.url and polls.append(request))
    user.tab.request.post(user.tab.url.replace("runs/", "delete"), headers=user._csrf)
    user.tab.clock.run_for(5_000)
    expect(user.tab.locator("#notices")).to_contain_text("no longer a member")
    before = len(polls)
    user.tab.clock.run_for(20_000)
    user.tab.evaluate("fetch('/')")
    assert len(polls) == before > 0


def test_learn_is_seen_although_a_poll_was_under_way_and_back_shows_what_has_changed_since(user):
    user.open_demo("results")
    user.press("Learn")
    expect(user.tab.locator("#jobs")).to_contain_text("Learnt rule 1")
    with user.on_a_slow_line("**/jobs/*"):
        user.tab.wait_for_event("request", lambda request: "/jobs/" in request.url)
        with user.tab.expect_event("requestfailed", lambda request: "/jobs/" in request.url):
            user.tab.locator("#learn").dblclick()
    expect(user.tab.locator("#jobs")).to_contain_text("Learnt rule 2")

    user.go("Runs")
    user.call_api("POST", f"projects/{user.tab.url.split('/')[4]}/slots", paths=["colour"])
    user.tab.go_back()
    expect(user.tab.locator("main")).to_contain_text("have changed since this rule was learnt")
