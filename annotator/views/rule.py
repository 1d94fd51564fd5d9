"""The Rule screen: a rule version in words, beside a page on which its conditions light up."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotator.access import in_project, site_of
from annotator.labelling.studio_json import Places
from annotator.models import Page, Project, RuleVersion
from annotator.services.pages.store import document_of
from annotator.views.live_rule import ResultColumn, number_in, version_context, version_numbered
from learner.dataset.page.locator import Locator, locate
from learner.dataset.record import path_name, walk
from learner.errors import RollerError
from learner.rules.rule import Explanation
from learner.rules.rule_set import Template
from learner.rules.slots.matching import matching_nodes
from learner.rules.slots.rule import SlotsRule

PAGES_OFFERED = 50
NODES_SHOWN = 500


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    site = site_of(request)
    context = version_context(site, version_numbered(site, request.GET.get("version")))
    if version := context.get("version"):
        template, columns = _template(request, version), {column.path: column for column in context["columns"]}
        pages, wanted = _pages_like(version, template), number_in(request.GET.get("page"))
        context |= {
            "template": template,
            "template_number": number_in(request.GET.get("template")) or 0,
            "explanations": [
                (columns.get(one.slot) or ResultColumn(one.slot, path_name(one.slot), None), one.clauses)
                for one in template.rule.explain()
            ],
            "testable": isinstance(template.rule, SlotsRule),
            "pages": pages,
            "page": next((page for page in pages if page.pk == wanted), pages[0] if pages else None),
        }
    return render(request, "rule/rule.html", context)


def _template(request: HttpRequest, version: RuleVersion) -> Template:
    number = number_in(request.GET.get("template")) or 0
    if number >= len(version.rule.templates):
        raise Http404
    return version.rule.templates[number]


def _pages_like(version: RuleVersion, template: Template) -> list[Page]:
    """The pages on which the template gave records or, if none are stored, the first pages, likest first."""
    found = version.results.filter(record_count__gt=0, template__in=["", template.name])
    if pages := list(version.site.pages.filter(results__in=found)[:PAGES_OFFERED]):
        return pages
    return sorted(version.site.pages.all()[:12], key=lambda page: -template.profile.likeness(document_of(page)))


@in_project
def matches(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    """Where a condition or a clause of the explanation `slot` holds or, with neither, where the slot's values stand."""
    page = get_object_or_404(project.pages, pk=page_id)
    if (version := version_numbered(site_of(request), request.GET.get("version"))) is None:
        raise Http404
    rule, document = _template(request, version).rule, document_of(page)
    places = Places(document)
    number, clause, condition = (number_in(request.GET.get(name)) for name in ("slot", "clause", "condition"))
    try:
        explanation = rule.explain()[number or 0]
        if isinstance(rule, SlotsRule) and clause is not None:
            nodes = matching_nodes(rule, explanation.slot, clause, condition, document)
            shown = [
                {"node": document.number(node)} if node.is_element_node else places.of(locate(document, node))
                for node in nodes[:NODES_SHOWN]
            ]
            return JsonResponse({"count": len(nodes), "noun": "node", "places": shown})
        found = _values(version, page, explanation, clause)
    except (IndexError, RollerError) as error:
        raise Http404 from error
    return JsonResponse({"count": len(found), "noun": "value", "places": list(map(places.of, found[:NODES_SHOWN]))})


def _values(version: RuleVersion, page: Page, explanation: Explanation, clause: int | None) -> list[Locator]:
    if result := version.results.filter(page=page).first():
        records = [row.record for row in result.rows.all()]
    else:
        records = version.rule.extract(document_of(page)).located(document_of(page)).records
    role = None if clause is None else explanation.clauses[clause].role
    return [
        value.locator
        for slot, value in walk(records)
        if value.locator and slot[: len(explanation.slot)] == explanation.slot and role in (None, value.rule)
    ]


urlpatterns = [path("rule/", show, name="rule"), path("rule/matches/<int:page_id>", matches, name="rule-matches")]
