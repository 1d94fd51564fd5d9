"""Template tags for moving between a project's screens, and between its sites."""

from typing import Any, NamedTuple

from django import template

from annotator.templatetags.runs import troubled

register = template.Library()


class Screen(NamedTuple):
    """A screen that the bar links to, by its URL's name. `below` names the screens that are reached from it."""

    name: str
    title: str
    below: tuple[str, ...] = ()


TABS = {
    "Label": (
        Screen("studio", "Studio", ("label",)),
        Screen("pages", "Pages"),
        Screen("browse", "Browse"),
        Screen("ontology", "Slots", ("upload-ontology", "classes", "adopt-class")),
    ),
    "Data": (Screen("data", "Records"), Screen("exports", "Export")),
    "Scores": (Screen("results", "Labelled pages"), Screen("check", "Check a sample")),
    "Runs": (Screen("runs", "All runs", ("run", "history", "repair")), Screen("run-setup", "Setup")),
    "Rule": (
        Screen("rule", "In words"),
        Screen("versions", "Versions", ("difference",)),
        Screen("compare", "Compare learners", ("search",)),
    ),
}
"""In the order of the job. A tab leads to its first screen."""


def _place(context: template.Context) -> tuple[str, Screen | None]:
    """The tab and the screen of this request."""
    name = context["request"].resolver_match.url_name
    places = ((tab, one) for tab, screens in TABS.items() for one in screens if name in (one.name, *one.below))
    return next(places, ("", None))


@register.inclusion_tag("parts/tabs.html", takes_context=True)
def tabs(context: template.Context) -> dict[str, Any]:
    site = context["site"]
    trouble = [run for run in troubled(site.project) if run.site_id == site.pk]
    return {
        "site": site,
        "tabs": TABS,
        "current": _place(context)[0],
        "trouble": trouble,
        "can_edit": context["can_edit"],
    }


@register.inclusion_tag("parts/screens.html", takes_context=True)
def screens_of_tab(context: template.Context) -> dict[str, Any]:
    tab, screen = _place(context)
    return {"site": context["site"], "tab": tab, "screens": TABS.get(tab, ()), "current": screen}


@register.inclusion_tag("sites/switch.html", takes_context=True)
def site_switch(context: template.Context) -> dict[str, Any]:
    """The menu that leads to the same screen of another site."""
    site, (_, screen) = context["site"], _place(context)
    sites = site.project.sites.only("project", "name")
    name = screen.name if screen else "project"
    return {"site": site, "sites": sites, "screen": name, "troubled": troubled(site.project)}
