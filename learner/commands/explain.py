"""`roller explain`: prints a rule in words."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.commands.output import printable
from learner.dataset.record import path_name
from learner.rules.rule_file import load_rule


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)


def run(arguments: Namespace) -> int:
    rules = load_rule(arguments.rule)
    needs = "needs a browser to lay pages out" if rules.needs_browser else "runs on HTML without a browser"
    lines = [f"Learnt by {rules.learner}; {needs}."]
    if rules.rendered:
        lines.append("Its examples were rendered, so URLs given to it are rendered too.")
    if rules.without_browser:
        lines.append(f"Downloads gave the same, and are used, for: {', '.join(rules.without_browser)}.")
    lines += rules.steps.explain() if rules.steps else ()
    for template in rules.templates:
        lines += ["", f"Template: {template.name}"]
        parts = [(path_name(one.slot) or "(records)", list(one.clauses)) for one in template.rule.explain()]
        if template.links:
            parts += [(f"({title})", clauses) for title, clauses in template.links.explain()]
        for title, clauses in parts:
            lines += ["", f"  {title}"]
            for clause in clauses:
                lines.append(f"    {clause.role}: {clause.sentence}")
                lines += [f"      - {condition}" for condition in clause.conditions]
                selectors = ("CSS", clause.css), ("XPath", clause.xpath)
                lines += [f"      {kind}: {text}" for kind, text in selectors if text]
    print(*map(printable, lines), sep="\n")
    return 0
