"""Where the CPU of an extracted page goes, against parsel's tree of the same page, as Markdown.

python -m benchmarks.extraction_stages BENCH/sites BENCH/lists
"""

import argparse
import gc
import io
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from parsel import Selector
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

import learner
from benchmarks.extraction import header, row
from benchmarks.sites import unpacked
from learner.dataset.export import write
from learner.dataset.page.document import Page
from learner.dataset.sources import Sources, read_ahead
from learner.rules.batch import extract_all
from learner.rules.rule_set import RuleSet
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule
from learner.utilities.decoding import decode_page

PAGES, ROUNDS = 20, 7


def queries_of(level: Level) -> Iterator[str]:
    """The CSS of the first selectors for the records and for each slot."""
    yield from (selector.query.css for selector in (level.records.first if level.records else ()))
    yield from (way.selector.query.css for slot in level.slots for way in slot.first)
    for nested in level.nested.values():
        yield from queries_of(nested)


def stages(rules: RuleSet, files: list[str]) -> dict[str, Callable[[], object]]:
    """parsel, and then ever more of Roller's work, each on all the files."""
    rule = rules.templates[0].rule
    assert isinstance(rule, SlotsRule)
    queries = set(queries_of(rule.top))

    def parsel() -> None:
        for file in files:
            Selector(text=decode_page(Path(file).read_bytes()))

    def lexbor() -> None:
        for file in files:
            LexborHTMLParser(Path(file).read_bytes(), options=LexborDocumentOptions.WO_EVENTS)

    def on_pages(work: Callable[[Page], object]) -> Callable[[], None]:
        def run() -> None:
            sources = Sources(files, render=False)
            for page in read_ahead(page for file in files for page in sources.read(file)):
                assert isinstance(page, Page), page
                work(page)
                del page  # the next tree reuses its memory, as in `extract`

        return run

    return {
        "parsel": parsel,
        "Reading the file, and lexbor's tree": lexbor,
        "With decoding, the size limits and the removal of passwords": on_pages(lambda page: page.tree),
        "With one CSS search for each selector": on_pages(lambda page: list(map(page.root.css, queries))),
        "With labels, columns, values and records": on_pages(rule.extract),
        "With the check that the page fits": on_pages(rules.extract),
        "With writing JSON": lambda: write("jsonl", extract_all(rules, files), rules.ontology, io.BytesIO()),
    }


def ratios(archive: Path) -> dict[str, float]:
    """Each stage's best CPU time on one site, divided by parsel's."""
    with tempfile.TemporaryDirectory() as scratch:
        pages = unpacked(archive, scratch) / "pages"
        lines = (pages.parent / "truth.jsonl").read_bytes().splitlines()
        (pages / "examples.jsonl").write_bytes(b"\n".join(lines[:3]))
        files = [str(pages / json.loads(line)["page"]) for line in islice(cycle(lines[3:] or lines), PAGES)]
        timed = stages(learner.learn(learner.load_examples(pages / "examples.jsonl")), files)
        best = dict.fromkeys(timed, float("inf"))
        for _ in range(ROUNDS):
            for name, stage in timed.items():
                start = time.process_time()
                stage()
                best[name] = min(best[name], time.process_time() - start)
    parsel = best.pop("parsel")
    return {name: seconds / parsel for name, seconds in best.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="of packed sites")
    folders = parser.parse_args().folders
    gc.set_threshold(20_000)  # as the command line does
    columns = [list(map(ratios, sorted(folder.glob("*.tar.xz")))) for folder in folders]
    header("Work on a page", *(folder.name for folder in folders))
    for name in columns[0][0]:
        row(name, *(f"{statistics.geometric_mean(site[name] for site in sites):.2f} ×" for sites in columns))


if __name__ == "__main__":
    main()
