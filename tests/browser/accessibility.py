from axe_playwright_python.sync_playwright import Axe


def serious_findings(tab):
    """What axe-core finds in either theme. Stored pages are other people's, and are left out."""
    findings = []
    for scheme in ("dark", "light"):
        tab.emulate_media(color_scheme=scheme)
        found = Axe().run(tab, {"exclude": [".stage iframe"]}, {"iframes": False}).response["violations"]
        findings += [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
    return findings
