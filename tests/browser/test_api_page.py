from playwright.sync_api import expect


def test_the_api_page_works_with_nothing_from_outside(user, app):
    tab, asked = user.tab, []
    tab.on("request", lambda request: asked.append(request.url))
    tab.get_by_role("link", name="API", exact=True).click()
    tab.get_by_text("Create a project").click()
    user.press("Try it out")
    user.press("Execute")
    expect(tab.locator(".live-responses-table")).to_contain_text('"role": "owner"')
    assert all(url.startswith((app.url, "data:")) for url in asked)


def test_a_reload_neither_shows_a_token_again_nor_makes_another(user):
    tab = user.tab
    tab.get_by_role("link", name="owner").click()
    tab.get_by_label("What is it for?").fill("Nightly")
    with tab.expect_navigation():
        user.press("Create token")
    secret = tab.locator("#secret").input_value()
    tab.reload()
    expect(tab.get_by_role("button", name="Revoke Nightly")).to_have_count(1)
    assert secret not in tab.content()
