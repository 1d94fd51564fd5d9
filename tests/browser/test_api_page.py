from playwright.sync_api import expect

from tests.loopback import LoopbackSite
from tests.running_app import eventually


def test_the_api_page_works_with_nothing_from_outside(user, app):
    tab, asked = user.tab, []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto("/")
    tab.get_by_role("link", name="API", exact=True).click()
    tab.get_by_text("Create a project").click()
    user.press("Try it out")
    user.press("Execute")
    expect(tab.locator(".live-responses-table")).to_contain_text('"role": "owner"')
    assert all(url.startswith((app.url, "data:")) for url in asked)


def test_a_reload_neither_shows_a_token_again_nor_makes_another(user):
    tab = user.tab
    tab.goto("/")
    tab.get_by_role("link", name="owner").click()
    tab.get_by_label("What is it for?").fill("Nightly")
    with tab.expect_navigation():
        user.press("Create token")
    secret = tab.locator("#secret").input_value()
    tab.reload()
    expect(tab.get_by_role("button", name="Revoke Nightly")).to_have_count(1)
    assert secret not in tab.content()


def test_a_rule_from_rendered_pages_extracts_from_an_address_in_a_browser(user):
    call = user.call_api

    def built_by_script(*names):
        rows = "".join(f"<li><b>{name}</b> in stock" for name in names)
        return f"<ul id=goods></ul><script>goods.innerHTML = '{rows}'</script>"

    at = f"projects/{call('POST', 'projects', name='Scripted')['id']}"
    call("POST", f"{at}/slots", paths=["name"])
    with LoopbackSite() as site:
        call("POST", f"{at}/pages/load", urls=[site.serve("/1", built_by_script("Mug", "Tray"))])
        (page,) = eventually(lambda: call("GET", f"{at}/pages")["results"])
        call("PUT", f"{at}/pages/{page['id']}/annotation", records=[{"name": "Mug"}, {"name": "Tray"}])
        call("POST", f"{at}/learn")
        eventually(lambda: call("GET", at)["live_rule"])
        answer = call("POST", f"{at}/extract", url=site.serve("/2", built_by_script("Jug", "Pan")))
    assert answer["records"] == [{"name": ["Jug"]}, {"name": ["Pan"]}]
