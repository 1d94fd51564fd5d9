"""Ready-made slots for common kinds of site, in schema.org's terms."""

from learner.dataset.ontology import Datatype, Ontology, RecordClass, Slot

SCHEMA = "https://schema.org/"


def _slot(name: str, term: str = "", datatype: Datatype = "text", *, many: bool = False) -> Slot:
    return Slot(name, SCHEMA + (term or name), datatype, many)


def _class(term: str, *slots: Slot) -> RecordClass:
    return RecordClass(term, slots, SCHEMA + term)


def _nested(name: str, term: str, record: RecordClass) -> Slot:
    return Slot(name, SCHEMA + term, record=record)


_NAME, _TITLE, _DESCRIPTION = _slot("name"), _slot("title", "name"), _slot("description")
_IMAGE, _LINK = _slot("image", datatype="url"), _slot("link", "url", "url")
_PUBLISHED = _slot("published", "datePublished", "date")
# A price is a property of an offer, and not of what is offered.
_OFFER = _nested("offer", "offers", _class("Offer", _slot("price", datatype="price"), _slot("availability")))
_RATING = _nested(
    "rating",
    "aggregateRating",
    _class("AggregateRating", _slot("value", "ratingValue", "decimal"), _slot("count", "ratingCount", "integer")),
)

STARTERS = {
    "product": Ontology(_class("Product", _NAME, _slot("brand"), _slot("sku"), _DESCRIPTION, _IMAGE, _LINK, _OFFER)),
    "book": Ontology(
        _class(
            "Book",
            _TITLE,
            _slot("author", many=True),
            _slot("isbn"),
            _slot("publisher"),
            _PUBLISHED,
            _slot("pages", "numberOfPages", "integer"),
            _OFFER,
        )
    ),
    "film": Ontology(
        _class(
            "Movie",
            _TITLE,
            _slot("director", many=True),
            _slot("actor", many=True),
            _slot("genre", many=True),
            _slot("released", "datePublished", "date"),
            _slot("duration"),
            _RATING,
        )
    ),
    "job": Ontology(
        _class(
            "JobPosting",
            _slot("title"),
            _slot("company", "hiringOrganization"),
            _slot("location", "jobLocation", many=True),
            _slot("salary", "baseSalary"),
            _slot("type", "employmentType"),
            _slot("posted", "datePosted", "date"),
            _DESCRIPTION,
            _LINK,
        )
    ),
    "event": Ontology(
        _class(
            "Event",
            _NAME,
            _slot("start", "startDate", "datetime"),
            _slot("end", "endDate", "datetime"),
            _slot("location"),
            _slot("performer", many=True),
            _LINK,
            _OFFER,
        )
    ),
    "recipe": Ontology(
        _class(
            "Recipe",
            _NAME,
            _slot("author", many=True),
            _slot("ingredient", "recipeIngredient", many=True),
            _slot("step", "recipeInstructions", many=True),
            _slot("time", "totalTime"),
            _slot("yield", "recipeYield"),
            _IMAGE,
        )
    ),
}
