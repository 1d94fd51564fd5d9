"""A form saves only what its user changed, and what is being typed outlives an answer from the server."""

import pytest
from playwright.sync_api import expect

SLOTS = "**/slots/*"


def saved(user):
    user.tab.locator("#slots:not([data-saving])").wait_for()


def names(user):
    """As they are stored."""
    saved(user)
    user.tab.reload()
    return user.tab.locator(".slot-row [name=name]").evaluate_all("(all) => all.map((one) => one.value)")


@pytest.fixture
def tab(user):
    user.open_project("slots", slots="name, price, stock")
    return user.tab


def test_a_type_set_in_an_older_tab_keeps_a_rename(user, tab):
    other = user.in_another_tab()
    other.tab.get_by_label("Name of price").fill("cost")
    other.tab.keyboard.press("Enter")
    other.tab.get_by_label("Name of cost").wait_for()
    with tab.expect_response("**/slots/"):
        tab.get_by_label("Type of price").select_option("decimal")
    assert names(user) == ["name", "cost", "stock"]
    expect(tab.get_by_label("Type of cost")).to_have_value("decimal")


def test_saving_one_name_leaves_the_next_to_be_typed(user, tab):
    with user.on_a_slow_line(SLOTS):
        tab.get_by_label("Name of name").fill("title")
        tab.get_by_label("Name of stock").select_text()
        tab.keyboard.type("avability")
        for _ in "ability":
            tab.keyboard.press("ArrowLeft")
    tab.get_by_label("Name of title").wait_for()
    tab.keyboard.type("ail")
    tab.keyboard.press("Enter")
    assert names(user) == ["title", "price", "availability"]


def test_quick_changes_are_all_saved_before_the_screen_is_left(user, tab):
    with user.on_a_slow_line(SLOTS):
        tab.get_by_label("Name of name").fill("title")
        tab.get_by_label("Name of price").fill("cost")
        tab.get_by_label("Name of stock").focus()
        for datatype in ("decimal", "text"):
            tab.get_by_label("Type of price").select_option(datatype)
        tab.get_by_label("Type of stock").select_option("integer")
        user.go("Pages")
    tab.wait_for_url("**/pages/")
    user.go("Slots")
    assert names(user) == ["title", "cost", "stock"]
    expect(tab.get_by_label("Type of cost")).to_have_value("text")
    expect(tab.get_by_label("Type of stock")).to_have_value("integer")


def test_a_refusal_and_an_open_menu_outlast_later_answers(user, tab):
    iri = tab.get_by_role("textbox", name="IRI of the property")
    with user.on_a_slow_line(SLOTS):
        tab.get_by_label("Name of name").fill("price")
        tab.get_by_label("Name of stock").fill("left")
        user.press("More about price")
        iri.fill("https://schema.org/pri")
    tab.get_by_label("Name of left").wait_for()
    expect(tab.get_by_role("alert")).to_contain_text("already a slot called “price”")
    expect(tab.get_by_label("Name of name")).to_have_value("name")
    tab.keyboard.type("ce")
    expect(iri).to_have_value("https://schema.org/price")


def test_a_change_that_does_not_get_through_does_not_look_saved(user, tab):
    tab.route(SLOTS, lambda route: route.abort())
    tab.get_by_label("Type of price").select_option("decimal")
    expect(tab.locator("#notices")).to_contain_text("Roller does not answer")
    expect(tab.get_by_label("Type of price")).to_have_value("text")


def test_settings_saved_in_an_older_tab_keep_the_others(user, tab):
    tab.get_by_role("link", name="Project settings").click()
    tab.wait_for_url("**/settings/")
    other = user.in_another_tab()
    other.tab.get_by_label("Name", exact=True).fill("Store")
    tab.locator("main [name=learner]").select_option("roller-paper")
    for one in (other, user):
        one.press("Save")
        expect(one.tab.locator("#notices")).to_contain_text("Saved")
    expect(tab.get_by_label("Name", exact=True)).to_have_value("Store")
    expect(tab.locator("main [name=learner]")).to_have_value("roller-paper")


def test_run_setup_saved_in_an_older_tab_keeps_the_others(user, tab):
    tab.goto(tab.url.replace("slots/", "runs/setup/"))
    other = user.in_another_tab()
    other.tab.get_by_label("Start pages").fill("https://shop.example/a\nhttps://shop.example/b")
    other.tab.get_by_label("Also take the pages").check()
    with other.tab.expect_navigation():
        other.press("Save the source")
    other.tab.goto(tab.url)
    tab.get_by_label("Start pages").fill("https://shop.example/c\nhttps://shop.example/d")
    other.tab.get_by_label("Page limit").fill("7")
    for one in (user, other):
        one.press("Save the source")
        expect(one.tab.locator("#notices")).to_contain_text("Saved")
    expect(other.tab.get_by_label("Start pages")).to_have_value("https://shop.example/c\nhttps://shop.example/d")
    expect(other.tab.get_by_label("Also take the pages")).to_be_checked()
    expect(other.tab.get_by_label("Page limit")).to_have_value("7")


def test_a_search_being_typed_outlives_the_end_of_a_job(user):
    tab = user.tab
    user.start_labelling("name", "<h1>Kettle</h1>")
    user.label("name", user.page.locator("h1"))
    user.go("Data")
    search = tab.get_by_label("Search the records")
    search.wait_for()
    expect(tab.locator("#jobs progress")).to_have_count(0)  # or Learn would join the job that leaving the studio began
    with user.on_a_slow_line("**/data/"):
        user.press("Learn")
        search.press_sequentially("ket")
    expect(tab.locator("main")).to_contain_text("rule 2", ignore_case=True)
    tab.keyboard.type("tle")
    expect(search).to_have_value("kettle")
