"""Chooses the columns that are worth proposing when no slot asks for any."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import BLOCKS, attribute_text, reader_text
from learner.learners.proposing.captions import Caption, Captions
from learner.learners.proposing.cells import Column, spread
from learner.learners.proposing.descriptions import links_to_file
from learner.learners.proposing.furniture import furniture_of, last_crumbs
from learner.learners.proposing.naming import Named, is_rewritten, named, with_link_names, within
from learner.learners.proposing.nesting import find_blocks
from learner.learners.proposing.standing import headline_of, headline_worth, nearness
from learner.learners.proposing.tables import Table
from learner.learners.proposing.text_kinds import usual_kind

_ENOUGH = 25
"""The number of slots beyond which only a list's own columns are proposed, and no parts, links or hidden data."""
_MOST = 60
_FORMS = {"plain": 1.0, "joined": 1.0, "part": 0.5, "heading": 0.8, "unseen": 0.6}


def proposed_columns(table: Table) -> list[Named]:
    """The columns that hold data, in the page's order, each value once. Their names are not yet distinct."""
    finder = Captions()
    captions = {one: finder.of(one.cells) for one in _natural(table) if _holds_data(one, table)}
    if len(table.rows) == 1:  # nothing varies, so only the page's own captions can show what is data
        said = [one for one in captions if _is_captioned(one, captions[one])]
        captions = {one: captions[one] for one in captions if len(said) > 1 and (one in said or _is_obvious(one))}
    worth = _list_worths(list(captions), table) if table.is_list else _page_worths(captions, table)
    names = {one: named(one, captions[one], table) for one in captions if worth[one] > 0}
    if not table.is_list:
        names = _without_furniture(names, captions, table)
        names = _with_nested_records(names)
        worth = dict.fromkeys(names, 1.0) | worth
    # The second column of a name is mostly the same thing about something else, such as a related product.
    namesakes: Counter[object] = Counter()
    for column in sorted(names, key=lambda one: -worth[one]):
        name = names[column].blocks, names[column].name
        worth[column] *= 0.5 ** min(namesakes[name], 2 * (not table.is_list))
        namesakes[name] += 1
    kept: list[Column] = []
    size = 0
    for column in sorted(names, key=lambda one: -worth[one]):
        needs = 1 + is_rewritten(names[column].datatype, column.texts)
        is_own = table.is_list and column.kind == "text" and column.form in ("plain", "joined")
        if size + needs <= (_MOST if is_own else _ENOUGH) and not any(_is_copy(column, other) for other in kept):
            kept.append(column)
            size += needs
    wanted = (one for one in names if one in kept and (table.is_list or not _is_stray_link(one, kept)))
    return with_link_names([names[column] for column in wanted])


def _without_furniture(
    names: dict[Column, Named], captions: dict[Column, list[Caption]], table: Table
) -> dict[Column, Named]:
    """The columns that are about the page's subject, and the category that its breadcrumbs give."""
    headline = headline_of(names)
    others = (one for one in names if one is not headline and not _is_for_machines(one))
    places = {one: furniture_of(one, headline) for one in others if not _restates(one, captions[one], headline)}
    # A labelled value that differs from page to page is data, whatever the element around it is called.
    facts = (one for one in places if one.variety and any(caption.source == "label" for caption in captions[one]))
    places |= dict.fromkeys(one for one in facts if places[one] == "likely margin" and one.kind == "text")
    own = {one: names[one] for one in names if one is headline or places.get(one, "margin") is None}
    category = last_crumbs([one for one in places if places[one] == "breadcrumbs"], headline)
    if len(category.by_row) > 1 and category.variety:
        own[category] = named(category, [], table)._replace(name="category", reason="it ends the pages' breadcrumbs")
    return own


def _with_nested_records(names: dict[Column, Named]) -> dict[Column, Named]:
    """Puts the columns of like blocks into nested records. Of blocks that are only the first few, none is kept."""
    for blocks in find_blocks(list(names)):
        own = [one for one in names if not names[one].blocks and blocks.holds(one)]
        if own and blocks.are_excerpt(own[0]):
            names = {column: one for column, one in names.items() if column not in own}
        else:
            names = names | {one: within(names[one], blocks) for one in own}
    return names


def _is_for_machines(column: Column) -> bool:
    """Whether it is a `meta` element for search engines or trackers, as against one that states a property."""
    element = outline_of(column.cells[0].page).nodes[column.cells[0].first]
    name = attribute_text(element, "name").lower() if element.tag == "meta" else "dc."
    return not name.startswith(("dc.", "dcterms.", "citation_")) and {"property", "itemprop"}.isdisjoint(element.attrs)


def _restates(column: Column, captions: list[Caption], headline: Column | None) -> bool:
    """Whether the texts are the headline again with a few steady words, as in "Reviews of …"."""
    rows = [row for row in column.by_row if headline and row in headline.by_row]
    if headline is None or len(rows) < 2 or any(one.source == "property" for one in captions):
        return False
    pairs = [(column.by_row[row][0].text, headline.by_row[row][0].text) for row in rows]
    rests = Counter(text.replace(title, "") for text, title in pairs if title in text)
    return max(rests.values(), default=0) > 0.7 * len(rows)


def _is_stray_link(column: Column, kept: list[Column]) -> bool:
    """Whether a page's link leads neither to a file nor from one of its values."""
    return column.kind == "link" and not links_to_file(column.cells[0]) and not any(map(column.is_link_of, kept))


def _is_captioned(column: Column, captions: list[Caption]) -> bool:
    """Whether a label or a property names the text. Every page has `meta` elements, so theirs do not count."""
    is_named = any(caption.source in ("label", "property") for caption in captions)
    return is_named and column.kind == "text" and column.cells[0].attribute != "content"


def _is_obvious(column: Column) -> bool:
    """Whether the column is a headline or a price."""
    return (
        column.form == "plain" and column.kind == "text" and (column.is_in_h1 or usual_kind(column.texts)[0] == "price")
    )


def _is_copy(column: Column, other: Column) -> bool:
    further = len(column.by_row.keys() - other.by_row.keys())
    is_covered = further <= 0.2 * len(column.by_row) and len(other.cells) >= 0.8 * len(column.cells)
    return bool(column.variety) and is_covered and column.repeats(other)


def _natural(table: Table) -> Iterator[Column]:
    """The columns as a reader would divide the text, each followed by its parts."""
    columns = [column for column in table.columns if not column.alternative]
    plain = [column for column in columns if column.form == "plain" and column.kind == "text"]
    owners = {(cell.page, cell.first): column for column in plain for cell in column.cells}
    left_out = set()
    for line in (column for column in columns if column.form == "joined"):
        spans = ([(cell.page, node) for node in range(cell.first, cell.last + 1)] for cell in spread(line.cells, 20))
        pieces = [tuple(owners[place] for place in span if place in owners) for span in spans]
        every = {one for some in pieces for one in some}
        if Counter(pieces).most_common(1)[0][1] < 0.8 * len(pieces) and _is_prose(every):
            left_out |= {one for one in every if len(one.by_row) <= len(line.by_row) and one.overlaps(line)}
        elif not (table.is_list and line.joins > 0.5 and _is_broken_name(every)):
            left_out.add(line)
    for column in columns:
        if column not in left_out:
            parts = [part for part in column.parts if not part.alternative and column.form != "unseen"]
            is_captioned = len(parts) == 1 and parts[0].cells[0].before.rstrip().endswith((":", "：", ".", "#"))
            if column.form == "heading":
                yield next((part for part in parts if usual_kind(part.texts)[0] == "date"), column)
            else:
                yield from parts if is_captioned and len(parts[0].cells) == len(column.cells) else (column, *parts)


def _is_prose(pieces: set[Column]) -> bool:
    """Whether a line's pieces are text with emphasis and links, of which none has a class."""
    holders = [outline_of(cell.page).nodes[cell.first].parent for cell in (one.cells[0] for one in pieces)]
    elements = [one for one in holders if one is not None]
    is_plain = all(one.tag in BLOCKS or not one.attrs.get("class") for one in elements)
    has_words = any(usual_kind(one.texts)[0] == "words" for one in pieces) and not any(one.is_struck for one in pieces)
    return is_plain and has_words and any(one.tag != "a" for one in elements)


def _is_broken_name(pieces: set[Column]) -> bool:
    """Whether the pieces are words with nothing but a line break between them."""
    paths = {outline_of(one.cells[0].page).paths[one.cells[0].first] for one in pieces}
    return len(paths) == 1 and all(usual_kind(one.texts)[0] == "words" for one in pieces)


def _holds_data(column: Column, table: Table) -> bool:
    """Buttons and icons never vary. A list's constant value has a block to itself."""
    cell = column.cells[0]
    outline = outline_of(cell.page)
    if column.form == "heading":
        places = {(one.page, one.first) for one in column.cells}
        heads_sections = len(places) > len({page for page, _ in places}) and len(set(column.texts)) > 1
        return (
            heads_sections
            or (column.is_in_h1 and len(set(column.texts)) > 1)
            or (usual_kind(column.texts)[0] == "date" and column.distance < 0.7)
        )
    if column.variety:
        return True
    if column.kind != "text" or column.form in ("unseen", "part"):
        return False
    node = cell.first
    while outline.tags[node] not in BLOCKS:
        if outline.tags[node] in ("a", "button", "label"):
            return False
        node = outline.parents[node]
    return not table.is_list or reader_text(outline.nodes[node]).endswith(cell.text)


def _heads_sections(column: Column) -> bool:
    """Whether the texts are headings of which some are on every page, so that only the pages' sections differ."""
    outline, first = outline_of(column.cells[0].page), column.cells[0].first
    pages = Counter(text for cells in column.by_row.values() for text in {cell.text for cell in cells})
    is_heading = outline.tags[outline.parents[first]] in ("h2", "h3", "h4")
    return is_heading and max(pages.values()) == len(column.by_row) > 2


def _list_worths(columns: list[Column], table: Table) -> dict[Column, float]:
    return {one: len(one.by_row) / len(table.rows) * _FORMS[one.form] * (0.6 + 0.4 * one.variety) for one in columns}


def _page_worths(captions: dict[Column, list[Caption]], table: Table) -> dict[Column, float]:
    """How likely each column is to be about the page's subject: it has a caption, and stands near the headline."""
    headline, worths = headline_of(captions), {}
    for column, own in captions.items():
        sources, filled = {caption.source for caption in own}, len(column.by_row) / len(table.rows)
        said = 1.0 if sources & {"label", "property"} else 0.5 if sources else 0.0
        near = nearness(column, headline)
        varies = column.variety and not _heads_sections(column)
        if filled < 0.3 or not (varies or ("label" in sources and near > 1)):
            worths[column] = 0.0
            continue
        prominence = 0.3 + said + 3 * headline_worth(column) + 0.3 * (usual_kind(column.texts)[0] in ("price", "date"))
        form = _FORMS[column.form] * (0.3 if column.kind != "text" else 1) * (0.6 if column.among > 3 else 1)
        steadiness = sqrt(filled) * (0.3 + sqrt(column.variety)) * (len(column.by_row) / len(column.cells)) ** 0.15
        worths[column] = prominence * form * steadiness * near
    return worths
