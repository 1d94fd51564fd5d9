"""Tries a new rule on its example pages without a browser, so that crawls can leave the browser out."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from learner.dataset.annotation import Dataset, Example
from learner.dataset.browsing.session import SIGN_IN, STEPS, SignInFailed, SiteSession
from learner.dataset.browsing.steps import Step, Steps
from learner.dataset.page.document import Page
from learner.dataset.sources import is_url
from learner.errors import RollerError
from learner.rules.findings import Findings
from learner.rules.rule_set import RuleSet
from learner.utilities.html.hidden_secrets import without_secrets
from learner.utilities.html.snapshot import Snapshot

_PAGES_A_TEMPLATE = 3
_NAME_AND_PASSWORD = 2


def rehearsed(rules: RuleSet, dataset: Dataset, session: SiteSession) -> RuleSet:
    """The rule, knowing which of its templates and steps gave the same records and links by downloads alone.

    `session` is a new one, whose browser is not used from here on.
    """
    steps, had_session = rules.steps or Steps(), session.has_signed_in
    examples = [
        one for one in dataset.examples if one.annotation and one.page.rendered and _address(one) in session.site
    ]
    has_code = sum(step.fill is not None for step in steps.sign_in) > _NAME_AND_PASSWORD  # it works only once
    if rules.needs_browser or (has_code and not had_session):
        return rules
    agreed: dict[str, list[bool]] = defaultdict(list)
    session.loader.missing_browser = "It is left out on purpose."
    with suppress(SignInFailed):
        for example in examples:
            shown = Findings(rules, example.page)
            if shown.size and len(agreed[shown.template.name]) < _PAGES_A_TEMPLATE:
                is_same = _is_same(rules, session, example, shown)
                agreed[shown.template.name].append(is_same)
                agreed[STEPS] += [is_same] * (_outline(example.steps) == _outline(steps.steps) != [])
    known = [name for name, results in agreed.items() if results and all(results)]
    return replace(rules, without_browser=(*known, *[SIGN_IN] * bool(known and steps.sign_in and not had_session)))


def _address(example: Example) -> str:
    return example.page.name if is_url(example.page.name) else example.page.url or ""


def _is_same(rules: RuleSet, session: SiteSession, example: Example, shown: Findings) -> bool:
    def work() -> bool:
        with session.after(_address(example), example.steps, {}) as driver:
            plain = without_secrets(Snapshot(driver.page.html, driver.page.url), session.loader.hidden_texts)
            return Findings(rules, Page.from_snapshot(plain, "")).content == shown.content

    try:
        return not shown.needs_tab and session.signed_in(work)
    except SignInFailed:
        raise
    except RollerError:
        return False


def _outline(steps: Sequence[Step]) -> list[object]:
    """The steps without what they type and choose."""
    return [(step.control, step.press, step.go is None) for step in steps]
