"""Finds a rule's links again on a site's new pages, as labels for the link learner."""

from collections.abc import Mapping, Sequence

from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Click, LinkLabels
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.record import Record
from learner.feeds.crawling.journal import key_of
from learner.learners.clicks import clicked
from learner.learners.link_proposals import link_value, propose_links
from learner.rules.links import Links
from learner.rules.pagers import ANCHORS, address_of


def relinked(
    page: Page, records: Sequence[Record], known: LinkLabels | None, old: Links | None, moved: Mapping[str, str]
) -> LinkLabels | None:
    """Each kind of link that was labelled or learnt: by its old label, else by the old rule, else by a guess.

    `moved` gives the address to which a request was redirected, by the `key_of` the one that was asked for.
    """
    known, old, guessed = known or LinkLabels(), old or Links(), propose_links(page, records)

    def found(clicks: Sequence[Click | None], nodes: Sequence[LexborNode | None] = ()) -> tuple[Click, ...]:
        texts = [one.quote if isinstance(one, Locator) else one for one in clicks if one]
        again = [clicked(page, text) or clicked(page, moved.get(key_of(page.resolve(text)), text)) for text in texts]
        places = (link_value(page, node).locator for node in (again if any(again) else nodes) if node)
        return tuple(place for place in places if place)

    following = found([known.next], [old.next_control(page)] if old.next else [])
    more = found([known.more], old.more.find(page) if old.more else [])
    detail = found(known.detail, old.rest.find(page) if old.rest else [])
    if not detail and len(records) > 1 and (known.detail or old.detail):
        detail = guessed.detail if not old.clicks_details else found([], old.detail_controls(page, []))
    addresses = old.list_pages(page)[:2] if old.lists else []
    lists = found(known.lists, [node for node in page.tree.css(ANCHORS) if address_of(page, node) in addresses][:2])
    labels = LinkLabels(
        following[0] if following else guessed.next if known.next or old.next else None,
        detail,
        more[0] if more else guessed.more if known.more or old.more else None,
        known.scroll or old.scroll,
        lists,
        known.total.quote if isinstance(known.total, Locator) else known.total,
    )
    return labels if labels != LinkLabels() else None
