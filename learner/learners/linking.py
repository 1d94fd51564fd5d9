"""Learns the links that a user clicked, as slots of the default learner."""

import re
from collections import defaultdict
from dataclasses import replace

from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Annotation, Click, Dataset, Example, LinkLabels
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.dataset.pinning import pin
from learner.dataset.record import Record
from learner.learners.link_proposals import column_of, link_value
from learner.learners.protocol import Options
from learner.learners.roller.learner import RollerLearner
from learner.learners.roller.scrapy_selectors import with_selectors
from learner.learners.template_profiles import class_names, learn_build
from learner.learners.templates import Labelled, by_template
from learner.progress import Monitor, Stage
from learner.rules import links as rules
from learner.rules.links import ANCHORS, BUTTONS, LINK, Control, Links, address_of, label_of
from learner.rules.profile import Build, Landmark, Profile
from learner.rules.rule_set import RuleSet, Template
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule


def with_links(rule_set: RuleSet, dataset: Dataset, monitor: Monitor) -> RuleSet:
    """Gives each template the links taught on its pages. Lists with links but no values get templates of their own."""
    taught: dict[str | None, list[Labelled]] = defaultdict(list)
    for page, annotation in dataset.labelled:
        if annotation.links:
            extraction = rule_set.extract(page)
            is_index = annotation.links.detail and not annotation.records and len(extraction.records) <= 1
            known = extraction.fits and not is_index
            taught[rule_set.template_of(extraction).name if known else None].append((page, annotation))
    templates = [
        replace(one, links=_learn_links(taught[one.name], monitor)) if one.name in taught else one
        for one in rule_set.templates
    ]
    originals = dict(taught[None])
    indexes = [(page, _with_details(page, annotation, monitor)) for page, annotation in taught[None]]
    for page, annotation in indexes:
        if not annotation.records:
            monitor.warn(f"{page.name}: its links were not learnt; label a value or a detail link on it too")
    for number, group in enumerate(by_template([one for one in indexes if one[1].records]), 1):
        pages = [page for page, _ in group]
        links = _learn_links([(page, originals[page]) for page in pages], monitor)
        name = "index" if number == 1 else f"index {number}"
        templates.append(Template(name, _index_profile(group), SlotsRule(Level(), Build()), links))
    if len(templates) == 1 and templates[0].links and templates[0].links.detail:
        monitor.warn("a crawl will follow the detail links once a detail page is labelled too")
    return replace(rule_set, templates=tuple(templates))


def _index_profile(group: list[Labelled]) -> Profile:
    """The profile of a list that has links but no values. It has only markup, as no text is known to be fixed."""
    pinned = [(page, records) for (page, _), records in zip(group, pin(group), strict=True)]
    page, records = pinned[0]
    outline, node = outline_of(page), records[0].labels[LINK][0].chosen.first
    landmarks: list[Landmark] = []
    while (parent := outline.parents[node]) > 0 and outline.tags[parent] != "body" and len(landmarks) < 5:
        landmarks.append(Landmark((outline.tags[parent], outline.tags[node]), "".join(class_names(outline, node)[:1])))
        node = parent
    return Profile(landmarks=tuple(landmarks), phrases=(), build=learn_build(pinned), usual=())


def _learn_links(pages: list[Labelled], monitor: Monitor) -> Links:
    labels = [(page, annotation.links or LinkLabels()) for page, annotation in pages]
    details = [(page, _with_details(page, one, monitor)) for page, one in pages if one.links and one.links.detail]
    return Links(
        _learn_control([(page, one.next) for page, one in labels if one.next], ANCHORS, monitor),
        _learn_rule(details, monitor),
        _learn_control([(page, one.more) for page, one in labels if one.more], BUTTONS, monitor),
        any(one.scroll for _, one in labels),
    )


def _learn_control(clicks: list[tuple[Page, Click]], kinds: str, monitor: Monitor) -> Control | None:
    nodes = [(page, node) for page, click in clicks if (node := _clicked(page, click, kinds, monitor))]
    examples = [(page, Annotation((Record({LINK: [link_value(page, node, kinds)]}),))) for page, node in nodes]
    rule = _learn_rule(examples, monitor)
    labels = tuple(sorted({label_of(node) for _, node in nodes}))
    # A link that names the page it leads to says something else each time.
    steady = all(labels) and (len(labels) == 1 or len(labels) < len(nodes))
    return Control(rule, labels if steady else ()) if rule else None


def _learn_rule(examples: list[Labelled], monitor: Monitor) -> SlotsRule | None:
    records = [record for _, annotation in examples for record in annotation.records]
    if not any(value.text for record in records for value in record.values.get(LINK, ())):
        return None
    dataset = Dataset(tuple(Example(*one) for one in examples), Ontology.describing(records))
    rule = RollerLearner(Options()).learn(dataset, Stage(monitor, 0.9, 0.9, message="Learning the links"))
    return with_selectors(rule, [page for page, _ in examples])


def _with_details(page: Page, annotation: Annotation, monitor: Monitor) -> Annotation:
    """The page's records, with each detail link as a value of the record that it stands nearest to."""
    clicks = annotation.links.detail if annotation.links else ()
    nodes = [node for click in clicks if (node := _clicked(page, click, ANCHORS, monitor))]
    outline, pinned = outline_of(page), pin([(page, annotation)])[0]
    if not pinned:
        columns = {column_of(page, node) for node in nodes}
        nodes = [node for node in page.tree.css(ANCHORS) if address_of(page, node) and column_of(page, node) in columns]
        return Annotation(tuple(Record({LINK: [link_value(page, node, ANCHORS)]}) for node in nodes), complete=False)
    value_nodes = [[label.chosen.first for _, label in record.walk()] for record in pinned]
    owners = {id(value): record for record in annotation.records for _, value in record.walk()}
    records = [owners[id(next(one.walk())[1].value)] for one in pinned]
    others = []
    for node in nodes:
        at = outline.index[node.mem_id]
        nearness = [
            max((outline.depths[outline.meeting(at, one)], -abs(at - one)) for one in some) for some in value_nodes
        ]
        number = nearness.index(max(nearness))
        holder = outline.above(at, nearness[number][0])
        like_links = [one for one in range(holder, outline.ends[holder]) if outline.paths[one] == outline.paths[at]]
        link = {LINK: [link_value(page, node, ANCHORS)]}
        is_nearest = min(like_links, key=lambda one: abs(one - value_nodes[number][0])) == at
        if not (annotation.complete or is_nearest or holder in (at, outline.parents[at])):
            others.append(Record(link))  # the link of a record that has no labels
        else:
            records[number] = Record(records[number].values | link, records[number].nested)
    complete = annotation.complete and all(LINK in record.values for record in records)
    return Annotation((*records, *others), complete, annotation.rejected)


def _clicked(page: Page, click: Click, kinds: str, monitor: Monitor) -> LexborNode | None:
    """The link or button that a locator is in, or that has an address or a text."""
    outline = outline_of(page)
    controls = [node for node in page.tree.css(kinds) if node.mem_id in outline.index]
    if isinstance(click, Locator):
        numbers = {node.mem_id for node in controls}
        element = node = click.element(page)
        while node is not None and node.mem_id not in numbers:
            node = node.parent
        if node is None and element is not None:
            inside = element.css(kinds)
            node = inside[0] if len(inside) == 1 else element if kinds == BUTTONS else None
    else:
        wanted = " ".join(click.split())
        fitting = [one for one in controls if address_of(page, one) == page.resolve(wanted).partition("#")[0]]
        fitting = fitting or [one for one in controls if label_of(one) == re.sub(r"\d+", "#", wanted).casefold()]
        node = max(fitting, key=lambda one: (label_of(one) != rules.NUMBER, bool(reader_text(one))), default=None)
    if node is None or (kinds == ANCHORS and not address_of(page, node)):
        what = "link with an address" if kinds == ANCHORS else "button"
        monitor.warn(f"{page.name}: there is no {what} at {click.xpath if isinstance(click, Locator) else repr(click)}")
        return None
    return node
