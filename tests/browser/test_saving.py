from playwright.sync_api import expect


def test_an_edit_waits_out_a_full_disk_a_gone_server_and_an_ended_session(app, user, tmp_path):
    tab = user.tab
    tab.clock.install()  # to skip the pauses between tries
    user.start_labelling("name", "<h1>Kettle</h1>")
    tab.route("**/save", lambda route: route.fulfill(status=507, json={"detail": "No room"}))
    user.label("name", user.page.locator("h1"))
    expect(tab.locator("#unsaved")).to_contain_text("not saved: the server's disk is full")
    expect(tab.locator("#saving")).to_have_text("Not saved")
    expect(tab.locator("#record-list .label-row")).to_have_count(0)

    tab.route("**/save", lambda route: route.abort())
    tab.clock.fast_forward(5000)
    expect(tab.locator("#unsaved")).to_contain_text("Roller does not answer")

    tab.context.clear_cookies()
    tab.unroute("**/save")
    tab.clock.fast_forward(5000)
    expect(tab.locator("#unsaved")).to_contain_text("you are signed out")
    tab.evaluate("htmx.ajax('GET', '../../jobs/', '#jobs')")  # as while a job runs
    tab.context.request.get(app.link)
    tab.clock.fast_forward(5000)
    assert user.records() == [["Kettle"]]
    expect(tab.locator("#unsaved")).to_have_count(0)

    user.go("Pages")
    with (huge := tmp_path / "huge.warc").open("wb") as file:
        file.truncate(1024**3)
    tab.locator("[name=files]").set_input_files(huge)
    expect(tab.locator("#notices")).to_contain_text("huge.warc is too large: an upload may have 1 GB")
