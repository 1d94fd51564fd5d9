"""From a spreadsheet to records, without a click on any page."""

from playwright.sync_api import expect

from tests.labelled_pages import GOODS, detail_page
from tests.spreadsheet_files import workbook


def test_a_spreadsheet_with_its_pages_becomes_labels(user):
    rows = [[f"{n}.html", name, float(price[1:]), "ask Ann"] for n, (name, price) in enumerate(GOODS[:4])]
    rows[3][2] = 30
    files = {f"{n}.html": detail_page(n)[0].html.encode() for n in range(4)}
    files["goods.xlsx"] = workbook([["Our goods"], ["File", "name", "price", "notes"], *rows])
    user.create_project("Goods")
    user.go("Pages")
    user.tab.get_by_label("It has every record and value of its pages").check()
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": body} for name, body in files.items()]
    user.tab.locator("[name=examples]").set_input_files(chosen)
    report = user.tab.locator("[data-job=done]")
    expect(report).to_contain_text("Labelled 4 pages from goods.xlsx. Values found: name 4 of 4, price 3 of 4.")
    expect(report).to_contain_text("row 6, column “price”: “30” is not on 3.html")
    user.tab.get_by_role("link", name="Next: label").wait_for()
    user.tab.locator("#pages a").first.click()
    user.tab.locator("#stage[data-ready]").wait_for()
    assert user.records() == [["Amber Kettle", "$12.50"]]


def test_a_file_that_is_chosen_before_the_scripts_arrive_is_uploaded(user):
    user.create_project("Quick")
    user.tab.get_by_label("Slot names").wait_for()
    user.tab.wait_for_load_state()
    held = []
    user.tab.route("**/js/app.js*", lambda route: held.append(route), times=1)
    user.tab.get_by_role("navigation", name="Project").get_by_role("link", name="Pages").click()
    while not held:
        user.tab.wait_for_timeout(10)
    user.tab.locator("[name=files]").set_input_files({"name": "a.html", "mimeType": "", "buffer": b"<p>Kettle"})
    held[0].continue_()
    expect(user.tab.get_by_role("link", name="Next: label")).to_be_visible()
