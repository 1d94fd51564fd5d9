from axe_playwright_python.sync_playwright import Axe

RUN = "async (options) => (await axe.run({exclude: ['.stage iframe']}, options)).violations"
RULES_OF = {"dark": {"runOnly": ["color-contrast", "link-in-text-block"]}, "light": {}}
"""The themes differ only in colour, so one of them needs only the rules on that."""


def serious_findings(tab):
    """What axe-core finds in either theme. Stored pages are other people's, and are left out."""
    findings = []
    tab.evaluate(Axe().axe_script)
    for scheme, rules in RULES_OF.items():
        tab.emulate_media(color_scheme=scheme)
        options = {"iframes": False, "resultTypes": ["violations"], **rules}
        found = tab.evaluate(RUN, options)
        findings += [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
    return findings
