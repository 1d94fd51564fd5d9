"""Whether Roller's scores flatter: the score from one list, and the intervals of Check a sample.

python -m benchmarks.honest_scores BENCH first-page    the score from one list, against its rule's on the other pages
python -m benchmarks.honest_scores BENCH sample        how often the intervals hold the true figure
"""

import argparse
import json
import runpy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean, median
from time import process_time

from benchmarks.learners import read_site
from learner import Annotation, Dataset, Example, Monitor, Page, RollerError, RuleSet, cross_validate
from learner.learners.proposing import guess_labels, learn_guessed
from learner.learners.templates import Labelled
from learner.learners.training import learn_bare
from learner.progress import Stage
from learner.validation.cross_validation import score
from learner.validation.measures import Counts, shown
from learner.validation.record_folds import MIN_RECORDS
from learner.validation.site_sample import slot_estimate

QUIET = Stage(Monitor(), 0, 1, quiet=True)
FIRST_PAGES = 3
SIZES = (3, 5, 10, 20, 50, 100)
DRAWS = 1000
MEASURES = ("precision", "recall")

Population = list[Counts]
"""One slot's counts on each page of a site that its rule did not learn from."""


def sites_in(folder: Path) -> dict[str, tuple[Dataset, str]]:
    return {one.name.removesuffix(".tar.xz"): read_site(one) for one in sorted(folder.glob("*.tar.xz"))}


def counts_on(rule: RuleSet | None, pages: list[Labelled], site: Dataset) -> dict[str, Population]:
    slots, counts = [slot for slot, _ in site.ontology.root.attributes()], defaultdict(list)
    for page, labels in pages:
        for one in score([(page, labels, rule.extract(page).records if rule else [])], slots).slots:
            counts[".".join(one.slot)].append(one.counts)
    return counts


def first_page(bench: Path) -> None:
    """Each of a list site's first pages is the one complete page in turn."""
    lists = [site for site, kind in sites_in(bench / "sites").values() if kind == "list"]
    print(
        "| Learner | Slot scores | Mean F1, one page | Mean F1, other pages | Too high by 0.02 | by 0.1 | Held | CPU |"
    )
    for learner in ("roller", "softmealy"):
        pairs, times = [], []
        for site in lists:
            for example in [one for one in site.labelled if len(one[1].records) >= MIN_RECORDS][:FIRST_PAGES]:
                given = Dataset((Example(*example),), site.ontology)
                start, rule, learnt = process_time(), learn_bare(given, learner, None, QUIET), process_time()
                scores = cross_validate(given, learner, None, QUIET)
                times.append((learnt - start, process_time() - learnt))
                true = counts_on(rule, [one for one in site.labelled if one[0] is not example[0]], site)
                pairs += [(one.counts, sum(true[".".join(one.slot)], Counts())) for one in scores.slots]
        scored = [(said, said.f1, true.f1) for said, true in pairs if said.f1 is not None and true.f1 is not None]
        means = [shown(fmean(one[at] for one in scored), 3) for at in (1, 2)]
        high = [sum(said - true > margin for _, said, true in scored) for margin in (0.02, 0.1)]
        held = sum(ends[0] <= true <= ends[1] for one, said, true in scored if (ends := one.interval(said)))
        cost = f"{median(one for _, one in times):.2f} s, {median(two / one for one, two in times):.1f} x learning"
        print("", learner, len(scored), *means, *high, held, cost, "", sep=" | ", flush=True)


def populations(bench: Path) -> Iterator[tuple[str, Population]]:
    """Slots of rules that are meant to be imperfect, each with the way in which its rule was made."""
    sites = {name: site for name, (site, _) in sites_in(bench / "sites").items()}
    rebuilt = runpy.run_path(str(bench / "score.py"))["redesigned"]
    for name, site in sites.items():
        first, *others = site.labelled
        page, labels = first
        topic = [one for key, one in sites.items() if key != name and key.split("-")[1] == name.split("-")[1]]

        def learnt(learner: str, labels: Annotation, page: Page = page, site: Dataset = site) -> RuleSet:
            return learn_bare(Dataset((Example(page, labels),), site.ontology), learner, None, QUIET)

        def guessed(sources: list[Dataset], site: Dataset = site) -> RuleSet:
            pages = [page for page, _ in site.labelled[:3]]
            return learn_guessed(guess_labels(pages, site.ontology, sources, monitor=QUIET), None, QUIET)

        partly_rebuilt = [
            (replace(one, html=rebuilt(one.utf8).decode()) if at % 5 == 0 else one, truth)
            for at, (one, truth) in enumerate(others)
        ]
        makers: list[tuple[str, Callable[..., RuleSet], tuple[object, ...], list[Labelled]]] = [
            ("One labelled record", learnt, ("roller", Annotation(labels.records[:1], complete=False)), others),
            ("Proposed or adapted", guessed, ([],), others[2:]),
            *([("Proposed or adapted", guessed, (topic[:1],), others[2:])] if topic else []),
            *(("Weaker learners", learnt, (learner, labels), others) for learner in ("nlr", "softmealy")),
            *(("A fifth rebuilt", learnt, (learner, labels), partly_rebuilt) for learner in ("roller", "softmealy")),
        ]
        for kind, make, arguments, pages in makers:
            with suppress(RollerError):
                yield from ((kind, one) for one in counts_on(make(*arguments), pages, site).values())
    yield from (("Real redesigns, as one site", one) for one in _redesigns(bench / "redesigns"))


def _redesigns(folder: Path) -> list[Population]:
    """Each court's old rule on its old and its rebuilt list. Together they are a site of very unlike pages."""
    pooled = defaultdict(list)
    for site, _ in sites_in(folder).values():
        page, labels = site.labelled[0]
        with suppress(RollerError):
            few = Dataset((Example(page, Annotation(labels.records[:3], complete=False)),), site.ontology)
            for slot, counts in counts_on(learn_bare(few, monitor=QUIET), site.labelled, site).items():
                pooled[slot] += counts
    return [one for one in pooled.values() if len(one) >= 10]


def coverage(pages: Population, size: int, dice: Random, *, skipping: bool = False) -> Iterator[tuple[float, float]]:
    """For each measure that is not perfect: the share of the intervals that hold it, and their mean width.

    Pages are drawn with replacement, as from a large site, since a sample would soon be all of these small ones.
    With `skipping`, half the pages that have a mistake are passed over.
    """
    true, held, widths = sum(pages, Counts()), Counter[str](), defaultdict(list)
    measures = [one for one in MEASURES if 0 < (getattr(true, one) or 0) < 1]
    for _ in range(DRAWS if measures else 0):
        checked, passed = [], []
        for page in dice.choices(pages, k=size):
            if skipping and (page.wrong or page.missed) and dice.random() < 0.5:
                passed.append(page.right + page.wrong)
            else:
                checked.append(page)
        estimates = slot_estimate(checked, passed)
        for measure in measures:
            if found := getattr(estimates, measure):
                held[measure] += found.low <= getattr(true, measure) <= found.high
                widths[measure].append(found.high - found.low)
    return ((held[measure] / len(some), fmean(some)) for measure, some in widths.items())


def sample(bench: Path, cache: Path | None) -> None:
    if cache and cache.exists():
        found = [(kind, [Counts(*one) for one in pages]) for kind, pages in json.loads(cache.read_text())]
    else:
        found = list(populations(bench))
    if cache:
        cache.write_text(json.dumps([(kind, [(x.right, x.wrong, x.missed) for x in pages]) for kind, pages in found]))
    dice, everything = Random(0), defaultdict(list)
    print("| Rules | Figures |", " | ".join(f"{size} pages" for size in SIZES), "|")

    def row(name: str, columns: list[list[float]], summary: Callable[[list[float]], float] = fmean) -> None:
        print("", name, len(columns[-1]), *(shown(summary(one), 3) for one in columns), "", sep=" | ", flush=True)

    for kind in dict.fromkeys(kind for kind, _ in found):
        own = {n: [x for of, pages in found if of == kind for x in coverage(pages, n, dice)] for n in SIZES}
        row(kind, [[held for held, _ in some] for some in own.values()])
        for size, some in own.items():
            everything[size] += some
    shares = [[held for held, _ in some] for some in everything.values()]
    row("All", shares)
    row("The worst figure", shares, min)
    row("Share of figures held under 0.95", shares, lambda some: fmean(one < 0.95 for one in some))
    row("Mean width", [[width for _, width in some] for some in everything.values()])
    skipped = [[held for _, pages in found for held, _ in coverage(pages, n, dice, skipping=True)] for n in SIZES]
    row("All, skipping half the bad pages", skipped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("trial", choices=("first-page", "sample"))
    parser.add_argument("--cache", type=Path, help="a file for the rules' counts, which saves learning them again")
    options = parser.parse_args()
    if options.trial == "sample":
        sample(options.bench, options.cache)
    else:
        first_page(options.bench)


if __name__ == "__main__":
    main()
