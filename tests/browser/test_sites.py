"""Two sites of one project, each in a tab of its own."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings


def test_each_tab_stays_with_its_site(user):
    user.open_project("settings", "Two sites", "name", ["<h1>Kettle</h1>"])
    tab = user.tab
    tab.get_by_role("link", name="Add a site").click()
    tab.get_by_label("The new site’s name").fill("Lamps")
    user.press("Add a site")
    expect(tab.get_by_role("heading", name="Where are the records?")).to_be_visible()
    user.go("Runs")
    tab.get_by_role("link", name="Change").click()

    other = user.in_another_tab()
    other.press("Site: Lamps")
    other.tab.get_by_role("navigation", name="Sites").get_by_role("link", name="Two sites").click()
    expect(other.tab.get_by_role("button", name="Site: Two sites")).to_be_visible()
    tab.get_by_label("Values, one a line").fill("desk\nfloor")
    user.press("Save the inputs")
    expect(tab.locator("#inputs")).to_contain_text("2 rows")
    other.tab.reload()
    expect(other.tab.get_by_label("Values, one a line")).to_have_value("")

    user.press("Site: Lamps")
    tab.get_by_role("link", name="All sites…").click()
    expect(tab.get_by_role("row")).to_have_count(3)
    assert serious_findings(tab) == []
    tab.on("dialog", lambda question: question.accept())
    user.press("Change Lamps")
    user.press("Delete this site")
    expect(tab.get_by_role("row")).to_have_count(2)
