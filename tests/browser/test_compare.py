import csv

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings

PATIENCE = 240_000


def test_learners_are_compared_and_the_winner_adopted(user):
    tab = user.tab
    user.open_demo("compare")
    expect(tab.get_by_text("Variants of roller-paper")).to_be_hidden()
    tab.get_by_label("roller-paper", exact=True).check()
    expect(tab.get_by_text("Variants of roller-paper")).to_be_visible()
    for learner in ("roller", "roller-paper", "fivatech", "iepad"):
        tab.get_by_label(learner, exact=True).uncheck()
    tab.get_by_label("Splits").fill("3")
    user.press("Run the comparison")
    user.press("Cancel")
    user.press("Resume")
    expect(tab.locator("#verdict")).to_contain_text("from 6 runs", timeout=PATIENCE)
    expect(tab.locator("#ranking tbody tr")).to_have_count(2)
    expect(tab.locator(".box-plot")).to_have_count(5)
    expect(tab.locator("#tables")).to_contain_text("Not tested for significance")
    assert serious_findings(tab) == []
    assert len(list(csv.DictReader(user.download("CSV").decode("utf-8-sig").splitlines()))) == 6

    winner = tab.locator("#verdict").get_by_role("button", name="highest K")
    name = winner.get_attribute("value")
    winner.click()
    expect(tab.locator("#verdict")).to_contain_text("is this project’s learner")
    user.go("Rule")
    expect(tab.locator(".heading")).to_contain_text(f"Learnt by “{name}”", timeout=PATIENCE)


def test_the_papers_search_is_drawn(user):
    tab = user.tab
    user.open_demo("compare")
    tab.get_by_role("link", name="The paper’s search").click()
    tab.get_by_label("Base learner").select_option("conjunctive-rule")  # too weak to be perfect on the node alone
    user.press("Draw the search")
    expect(tab.locator("#steps")).to_contain_text("roller-paper:conjunctive-rule:kappa", timeout=PATIENCE)
    expect(tab.locator(".candidates").first).to_contain_text("node.parent")
    expect(tab.get_by_role("img", name="Context: node").first).to_be_visible()
    expect(tab.locator(".step").last).to_contain_text("the search ends")
    assert serious_findings(tab) == []
