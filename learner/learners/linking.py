"""Learns the links that a user clicked, as slots of the default learner."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix

from msgspec import structs
from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Annotation, Click, Dataset, Example, LinkLabels
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.dataset.pinning import pin
from learner.dataset.record import Record, walk
from learner.learners.clicks import clicked
from learner.learners.link_proposals import column_of, link_value
from learner.learners.protocol import Options
from learner.learners.roller.learner import RollerLearner
from learner.learners.roller.scrapy_selectors import with_selectors
from learner.learners.stated_totals import learn_total
from learner.learners.template_profiles import class_names, learn_build
from learner.learners.templates import Labelled, by_template
from learner.progress import Monitor, Stage
from learner.rules.blank_pages import standing_notices
from learner.rules.links import LINK, Control, Links, form_of, path_of
from learner.rules.pagers import ANCHORS, address_of, label_of
from learner.rules.profile import Build, Landmark, Profile
from learner.rules.rule_set import Part, RuleSet, Template
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule


def with_links(rule_set: RuleSet, dataset: Dataset, parts: Mapping[Page, Part], monitor: Monitor) -> RuleSet:
    """Gives each template the links taught on its pages. Pages with links but no values get templates of their own."""
    taught: dict[str | None, list[Labelled]] = defaultdict(list)
    lists, valued = set(), {path_of(page.url) for page, one in dataset.labelled if one.records} | {""}
    for page, annotation in dataset.labelled:
        if labels := annotation.links:
            extraction = rule_set.extract(page, parts.get(page, "page"))
            name = rule_set.template_of(extraction).name
            is_index = (labels.detail and len(extraction.records) <= 1) or (
                labels.lists and path_of(page.url) not in valued
            )
            taught[name if extraction.fits and (annotation.records or not is_index) else None].append(
                (page, annotation)
            )
            lists |= {name} if len(extraction.records) > 1 else set()
    templates = [
        replace(one, links=_learn_links(taught[one.name], one.name in lists or one.name.startswith("list"), monitor))
        if one.name in taught
        else one
        for one in rule_set.templates
    ]
    originals = dict(taught[None])
    indexes = [
        (page, _with_details(page, one, monitor) if one.links and one.links.detail else _lists(page, one, monitor))
        for page, one in taught[None]
    ]
    for page, annotation in indexes:
        if not annotation.records:
            monitor.warn(f"{page.name}: its links were not learnt; label a value or a detail link on it too")
    for number, group in enumerate(by_template([one for one in indexes if one[1].records]), 1):
        links = _learn_links([(page, originals[page]) for page, _ in group], True, monitor)
        links = structs.replace(links, path=path_of(group[0][0].url)) if links.lists and not links.detail else links
        name = "index" if number == 1 else f"index {number}"
        templates.append(Template(name, _index_profile(group), SlotsRule(Level(), Build()), links))
    if len(templates) == 1 and templates[0].links and (templates[0].links.detail or templates[0].links.rest):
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
    notices = standing_notices(page for page, _ in pinned)
    return Profile(landmarks=tuple(landmarks), phrases=(), build=learn_build(pinned), usual=(), notices=notices)


def _learn_links(pages: list[Labelled], is_list: bool, monitor: Monitor) -> Links:
    labels = [(page, annotation.links or LinkLabels()) for page, annotation in pages]
    detailed = [(page, one) for page, one in pages if one.links and one.links.detail]
    clicks = [(page, one.detail[0]) for page, one in labels if one.detail]
    by_click = any((node := clicked(page, click)) and not address_of(page, node) for page, click in clicks)
    is_rest = not is_list and not by_click
    texts = {value.text for _, annotation in pages for _, value in walk(annotation.records)}
    return Links(
        _learn_control([(page, one.next) for page, one in labels if one.next], monitor),
        None
        if is_rest
        else _learn_rule([(page, _with_details(page, one, monitor)) for page, one in detailed], monitor),
        _learn_control([(page, one.more) for page, one in labels if one.more], monitor),
        any(one.scroll for _, one in labels),
        _learn_control(clicks, monitor, texts) if is_rest else None,
        _learn_rule(
            [(page, _lists(page, one, monitor)) for page, one in pages if one.links and one.links.lists], monitor
        ),
        learn_total([(page, one.total) for page, one in labels if one.total], monitor),
        by_click,
        lists_start=_start_of_lists(labels),
    )


def _learn_control(
    clicks: list[tuple[Page, Click]], monitor: Monitor, values: set[str] | None = None
) -> Control | None:
    """`values` are given for a link to the rest of a record, which may be named after one of them."""
    nodes = [(page, node) for page, click in clicks for node in _clicked(page, [click], monitor)]
    rule = _learn_rule(
        [(page, Annotation((Record({LINK: [link_value(page, node)]}),))) for page, node in nodes], monitor
    )
    labels = tuple(sorted({label_of(node) for _, node in nodes}))
    # A link that names the page it leads to says something else each time.
    steady = all(labels) and (len(labels) == 1 or len(labels) < len(nodes))
    steady &= not any(reader_text(node) in (*(values or ()), node.attrs.get("href")) for _, node in nodes)
    form = form_of(address_of(*nodes[0]) or "") if nodes and values is not None else ""
    return Control(rule, labels if steady else (), form) if rule else None


def _lists(page: Page, annotation: Annotation, monitor: Monitor) -> Annotation:
    """The links that stand in a row with those that were labelled as leading to lists, each as a record."""
    outline, clicks = outline_of(page), annotation.links.lists if annotation.links else ()
    ends = sorted(outline.index[one.mem_id] for one in _clicked(page, clicks, monitor) if address_of(page, one))
    if not ends:
        return Annotation()
    anchors = [outline.index.get(one.mem_id, 0) for one in page.tree.css(ANCHORS) if address_of(page, one)]
    # In cards with several links each, the label says which of them is meant.
    kinds = {(outline.paths[at], outline.ranks[at]) for at in ends}
    in_row = len({outline.parents[at] for at in ends}) == 1 and len(ends) > 1
    alike = [
        at
        for at in anchors
        if any(outline.paths[at] == path and (in_row or outline.ranks[at] == rank) for path, rank in kinds)
    ]
    if len(alike) == 1:
        alike = [at for at in anchors if outline.parents[at] == outline.parents[ends[0]]]
    # Other menus have the same markup, so the labels, or else the nearest link of the kind, mark out which is meant.
    nearest = max((outline.meeting(*sorted((ends[0], at))) for at in alike if at != ends[0]), default=ends[0])
    menu = outline.meeting(ends[0], ends[-1]) if ends[1:] else nearest
    columns = {column_of(page, outline.nodes[at]) for at in ends if class_names(outline, at)}
    chosen = [at for at in alike if outline.holds(menu, at) or column_of(page, outline.nodes[at]) in columns]
    return Annotation(tuple(Record({LINK: [link_value(page, outline.nodes[at])]}) for at in chosen))


def _start_of_lists(labels: list[tuple[Page, LinkLabels]]) -> str:
    """What the paths of the labelled lists have in common, up to the part that names each."""
    nodes = [(page, clicked(page, click)) for page, one in labels for click in one.lists]
    paths = [path_of(address_of(page, node)) for page, node in nodes if node and page.url]
    if len(set(paths)) < 2:
        return "".join(re.findall("^[^/?]*[/?]", "".join(paths[:1])))
    shared = commonprefix(paths)  # noqa: RUF071 (a query counts too)
    return re.sub(r"[^/=?&]*$", "", shared)


def _learn_rule(examples: list[Labelled], monitor: Monitor) -> SlotsRule | None:
    records = [record for _, annotation in examples for record in annotation.records]
    if not any(value.text for record in records for value in record.values.get(LINK, ())):
        return None
    dataset = Dataset(tuple(Example(*one) for one in examples), Ontology.describing(records))
    rule = RollerLearner(Options()).learn(dataset, Stage(monitor, 0.9, 0.9, message="Learning the links"))
    return with_selectors(rule, [page for page, _ in examples])


def _with_details(page: Page, annotation: Annotation, monitor: Monitor) -> Annotation:
    """The page's records, with each detail link as a value of the record that it stands nearest to."""
    nodes = _clicked(page, annotation.links.detail if annotation.links else (), monitor)
    outline, pinned = outline_of(page), pin([(page, annotation)])[0]
    if not pinned:
        columns = {(column_of(page, node), not address_of(page, node)) for node in nodes}
        nodes = [one for one in page.elements if (column_of(page, one), not address_of(page, one)) in columns]
        return Annotation(tuple(Record({LINK: [link_value(page, node)]}) for node in nodes), complete=False)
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
        link = {LINK: [link_value(page, node)]}
        is_nearest = min(like_links, key=lambda one: abs(one - value_nodes[number][0])) == at
        if not (annotation.complete or is_nearest or holder in (at, outline.parents[at])):
            others.append(Record(link))  # the link of a record that has no labels
        else:
            records[number] = Record(records[number].values | link, records[number].nested)
    complete = annotation.complete and all(LINK in record.values for record in records)
    return Annotation((*records, *others), complete, annotation.rejected)


def _clicked(page: Page, clicks: Sequence[Click], monitor: Monitor) -> list[LexborNode]:
    nodes = [(click, clicked(page, click)) for click in clicks]
    for click in (click for click, node in nodes if node is None):
        place = click.xpath if isinstance(click, Locator) else repr(click)
        monitor.warn(f"{page.name}: there is no link or button at {place}")
    return [node for _, node in nodes if node]
