"""The costs by which the default learner chooses among rules that fit the examples. The cheapest rule is taken.

Only the order of the tiers matters. Every cost in this package is a sum of them.
"""

# What a condition rests on, from the surest sign of the template to the likeliest accident of the examples.
LABEL = 0.35
"""Something that says what a value means: the label before it, its column's header, `itemprop`."""
NAME = 0.55
"""A class, an id or a tag that the page's author chose."""
STRUCTURE = 0.9
"""How the page happens to be built: a table's column, a class for layout, some attribute."""
POSITION = 1.15
"""A node's place among its siblings, its looks, or a generated name."""
CONTENT = 1.5
"""What changes from record to record: the shape of a text, or a class for a state such as "odd"."""
DATA = 3.0
"""A quotation of the labelled values themselves."""

# What is added for the way in which a rule gets there, and for what it gets wrong.
TIE = 0.07
"""Decides between equals: one more step up the tree, or one more token."""
DETOUR = 0.25
"""A less direct way to the same thing."""
RISK = 0.8
"""Something that other pages often do differently, or that may be a coincidence."""
SUSPECT = 2.5
"""An answer that is probably wrong, though no label says so."""
MISTAKE = 5.0
"""An answer that a label contradicts."""

HOPELESS = 8 * MISTAKE
"""No rule that costs this much is taken."""
