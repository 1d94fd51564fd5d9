"""From a spreadsheet to records, without a click on any page."""

from playwright.sync_api import expect

from tests.labelled_pages import GOODS, detail_page
from tests.spreadsheet_files import workbook


def test_a_spreadsheet_with_its_pages_becomes_labels(user):
    rows = [[f"{n}.html", name, float(price[1:]), "ask Ann"] for n, (name, price) in enumerate(GOODS[:4])]
    rows[3][2] = 30
    files = {f"{n}.html": detail_page(n)[0].html.encode() for n in range(4)}
    files["goods.xlsx"] = workbook([["Our goods"], ["File", "name", "price", "notes"], *rows])
    user.open_project("pages")
    user.tab.get_by_label("It has every record and value of its pages").check()
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": body} for name, body in files.items()]
    user.tab.locator("[name=examples]").set_input_files(chosen)
    report = user.tab.locator("[data-job=done]")
    expect(report).to_contain_text("Labelled 4 pages from goods.xlsx. Values found: name 4 of 4, price 3 of 4.")
    expect(report).to_contain_text("row 6, column “price”: “30” is not on 3.html")
    user.tab.get_by_role("link", name="Next: label").wait_for()
    user.tab.locator("#pages a").first.click()
    assert user.records() == [["Amber Kettle", "$12.50"]]


def test_a_file_that_is_chosen_before_the_scripts_arrive_is_uploaded(user):
    user.open_project("slots")
    with user.on_a_slow_line("**/js/app.js*"):
        with user.tab.expect_request("**/js/app.js*"):
            user.tab.get_by_role("navigation", name="Under Label").get_by_role("link", name="Pages").click()
        user.tab.locator("[name=files]").set_input_files({"name": "a.html", "mimeType": "", "buffer": b"<p>Kettle"})
    expect(user.tab.get_by_role("link", name="Next: label")).to_be_visible()
