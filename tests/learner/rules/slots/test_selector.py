"""The learner's bit sets, the parser's CSS and the plain Python checks are three routes to the same nodes."""

import random

import pytest

from learner import Page
from learner.features.condition import Condition
from learner.features.reading import Reading
from learner.learners.roller.conditions.candidates import Candidates, bits
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.rules.slots.selector import TEXT_NODE, Selector

TEXTS = ["Price:", "Size", "9 cm", "by Ann", ", ", "Note: new", " "]
NAMES = ["a", "b-c", "1x", "w:1/2", 'q"t', "é"]


def markup(dice, depth):
    if depth == 0 or dice.random() < 0.25:
        return dice.choice([*TEXTS, "<br>", "<!-- c -->", "<a href='/p/1?x=2'>go</a>", "<h2>Size</h2>"])
    tag = dice.choice(["div", "span", "b", "strong", "section"])
    attributes = dice.choice(
        ["", f" class='{dice.choice(NAMES)} {dice.choice(NAMES)}'", f" title='{dice.choice(NAMES)}'"]
    )
    return f"<{tag}{attributes}>{''.join(markup(dice, depth - 1) for _ in range(dice.randint(1, 5)))}</{tag}>"


@pytest.mark.parametrize("seed", range(12))
def test_all_routes_agree(seed):
    dice = random.Random(seed)
    rows = "".join(f"<tr><td>{markup(dice, 2)}<td>{markup(dice, 1)}" for _ in range(3))
    page = Page(
        f"<!doctype html><body>{''.join(markup(dice, 4) for _ in range(6))}<table><tr><th>Size<th>Price{rows}</table>"
    )
    sheet = ExamplePage(page)
    for tag in ("div", "b", "td", TEXT_NODE):
        table = Candidates([Scope.of_page(sheet, None)], "inside", tag, of_records=tag == "div")
        for bit in dice.sample(range(len(table.rows)), min(5, len(table.rows))):
            description = table.description(bit)
            for _ in range(12):
                literals = dice.sample(list(description), 2)
                conditions = [description[literal].condition(literal) for literal in literals]
                if dice.random() < 0.2:
                    literals[0] = literals[0]._replace(negated=True)
                    conditions[0] = Condition(conditions[0].feature, conditions[0].value, *literals[0][2:])
                covered = table.coverage(literals[0]) & table.coverage(literals[1])
                learnt = {table.rows[one][1] for one in bits(covered)}
                reading, checks = Reading(page), [condition.check() for condition in conditions]
                checked = {n for _, n in table.rows if all(check(sheet.outline.nodes[n], reading) for check in checks)}
                found = Selector(tag, tuple(conditions)).find(page.root, Reading(page))
                assert learnt == checked == {sheet.outline.index[node.mem_id] for node in found}, conditions
