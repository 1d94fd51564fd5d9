import random

from annotator.labelling.place_index import PlaceIndex
from annotator.labelling.places import overlap
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.page.text import reader_text


def test_it_finds_what_trying_every_place_would():
    dice, words = random.Random(1), iter(range(100, 10_000))

    def markup(depth):
        parts = (markup(depth - 1) if depth and dice.random() < 0.5 else f"w{next(words)}" for _ in range(4))
        return f"<span title='t{next(words)} u'>{' '.join(parts)}</span>"

    page = Page(markup(3))

    def place():
        element = dice.choice(page.tree.css("span"))
        own = reader_text(element).split()
        part = " ".join(own[(at := dice.randrange(len(own))) : at + dice.randint(1, 3)])
        quote, attribute = dice.choice([(None, None), (part, None), (part, None), (None, "title"), ("u", "title")])
        return dice.randrange(2), locate(page, element, quote, attribute=attribute)

    places = [place() for _ in range(150)]
    nearby, found = PlaceIndex(places, page), 0
    for slot, locator in (place() for _ in range(150)):
        wanted = {other for its, other in places if its == slot and overlap(other, locator, page)}
        assert set(nearby.overlapping(slot, locator)) == wanted
        found += len(wanted)
    assert found > 150
