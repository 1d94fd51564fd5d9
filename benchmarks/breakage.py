"""Breaks the pages of labelled sites, and counts how often `check` notices and how well `repair` mends.

python -m benchmarks.breakage SITES [--splits 1]

SITES is a folder of sites, each a folder or a .tar.xz with truth.jsonl and pages/.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.sites import unpacked
from learner import Annotation, Dataset, Example, Extraction, Monitor, Page, RollerError, RuleSet, learn, load_examples
from learner.dataset.page.outline import outline_of
from learner.dataset.pinning import pin
from learner.dataset.record import Record, SlotPath, walk
from learner.feeds.checking import check
from learner.feeds.repairing import Known, repair

Labelled = tuple[Page, Annotation]
BATCH = 10
BROKEN_BELOW = 0.8


class Silent(Monitor):
    def warn(self, message: str) -> None:
        pass


@dataclass
class Results:
    alarms: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """For each kind of change, whether `check` alarmed: on all unchanged batches, and on changed ones that broke."""
    f1: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)


def slot_f1(extractions: Sequence[Extraction], truth: Sequence[Labelled]) -> dict[SlotPath, float]:
    def bag(number: int, records: Sequence[Record]) -> Iterator[tuple[SlotPath, int, str]]:
        for record in records:
            texts = {
                (slot, "".join(unicodedata.normalize("NFKC", value.text).split())) for slot, value in record.walk()
            }
            yield from ((slot, number, text.strip(":;,|·•>–—-")) for slot, text in texts)

    found = Counter(fact for number, one in enumerate(extractions) for fact in bag(number, one.records))
    wanted = Counter(fact for number, (_, one) in enumerate(truth) for fact in bag(number, one.records))
    right, total = (Counter(slot for slot, _, _ in some.elements()) for some in (found & wanted, found + wanted))
    return {slot: 2 * right[slot] / count for slot, count in total.items()}


def rebuilt(page: Page, *, deeply: bool) -> Page:
    """New class and id names and a wrapper; `deeply`, also other tags for headings, lists and inline elements."""

    def renamed(found: re.Match[str]) -> str:
        names = (f"n{zlib.crc32(name.encode()):x}" for name in found[2].strip("\"'").split())
        return f'{found[1]}"{" ".join(names)}"'

    html = re.sub(r"""(?i)(\s(?:class|id)=)("[^"<>]*"|'[^'<>]*'|[\w-]+)""", renamed, page.html)
    html = re.sub(r"(?i)<body[^>]*>", r"\g<0><div><p>We have a new look</p></div><div>", html, count=1)
    if deeply:
        tags = {"h1": "h2", "h2": "h3", "h3": "h4", "b": "mark", "strong": "mark", "span": "bdi", "div": "section"}
        tags |= {"ul": "ol", "font": "bdo", "i": "cite"}
        html = re.sub(r"(</?)(\w+)(?=[\s>])", lambda found: found[1] + tags.get(found[2].lower(), found[2]), html)
    return replace(page, html=html)


def without_field(batch: Sequence[Labelled], slot: SlotPath, *, move: bool) -> list[Page]:
    """The slot's values are deleted, with their elements where those hold nothing else, or moved to the page's end."""
    pages = []
    for page, annotation in batch:
        copy = replace(page)  # a tree of its own, which may be changed
        outline = outline_of(copy)
        labels = [label for one in pin([(copy, annotation)])[0] for path, label in one.walk() if path == slot]
        for label in {label.chosen.first: label for label in labels}.values():
            place, node = label.chosen, outline.nodes[label.chosen.first]
            if place.attribute:
                if place.attribute in node.attributes:
                    del node.attrs[place.attribute]
                continue
            holder = outline.meeting(place.first, place.last)
            parent = outline.parents[holder]
            if not place.whole and place.first == place.last:
                node.replace_with(" ".join((node.text_content or "").split()).replace(label.value.text, ""))
            elif holder == place.first and outline.ends[parent] == parent + 2:
                outline.nodes[parent].decompose(recursive=False)
            else:
                for number in range(place.first, place.last + 1):
                    if outline.nodes[number].is_text_node:
                        outline.nodes[number].decompose(recursive=False)
        moved = "".join(f"<address>{label.value.text}</address>" for label in labels if move)
        pages.append(replace(page, html=(copy.tree.html or "") + moved))
    return pages


def try_site(name: str, site: Dataset, strangers: Sequence[Page], seed: int, results: Results) -> None:
    """Without `strangers`, pages of another site, only the unchanged batch is tried."""
    shuffled = random.Random(f"{name}:{seed}").sample(site.labelled, len(site.labelled))
    train, batch = shuffled[:3], shuffled[3:][:BATCH]
    examples = tuple(Example(*one) for one in train)
    rules = learn(Dataset(examples, site.ontology), monitor=Silent())
    pages = [page for page, _ in batch]
    before = slot_f1([rules.extract(page) for page in pages], batch)
    verdict = check(rules, map(rules.extract, pages))
    results.alarms["unchanged"].append(verdict.broken)
    if verdict.broken:
        results.notes.append(
            f"alarm on unchanged {name} (worst F1 {min(before.values()):.2f}): {verdict.alarms[0].message}"
        )
    if not strangers:
        return
    half = len(pages) // 2
    changed = [
        ("all pages swapped", (), [strangers[number % len(strangers)] for number in range(len(pages))]),
        ("half swapped", (), [*pages[:half], *(strangers * BATCH)[: len(pages) - half]]),
        ("renamed", (), [rebuilt(page, deeply=False) for page in pages]),
        ("rebuilt", (), [rebuilt(page, deeply=True) for page in pages]),
    ]
    for slot in dict.fromkeys(slot for _, one in train for slot, _ in walk(one.records)):
        changed.append(("field deleted", slot, without_field(batch, slot, move=False)))
        changed.append(("field moved", slot, without_field(batch, slot, move=True)))
    for kind, slot, new in changed:
        extractions = [rules.extract(page) for page in new]
        after = slot_f1(extractions, batch)
        fallen = [one for one, f1 in before.items() if f1 >= BROKEN_BELOW > after.get(one, 1)]
        if fallen:
            results.alarms[kind].append(alarmed := check(rules, extractions).broken)
            if not alarmed:
                results.notes.append(f"missed on {name}, {kind} {slot}: {fallen[0]} fell to {after[fallen[0]]:.2f}")
        if kind == "rebuilt":
            mended = _repaired(rules, train, new, batch)
            for title, scores in (("before", before), ("rebuilt", after), ("repaired", mended)):
                results.f1[title].append(statistics.fmean(scores.get(one, 0) for one in before))
            if results.f1["repaired"][-1] < results.f1["before"][-1] - 0.05:
                results.notes.append(
                    f"repair of {name}: {results.f1['before'][-1]:.2f} to {results.f1['repaired'][-1]:.2f}"
                )


def _repaired(rules: RuleSet, train: list[Labelled], new: list[Page], batch: list[Labelled]) -> dict[SlotPath, float]:
    """The examples' pages are hidden among the others, with no address or name to tell them by, and are not scored."""
    pages = [*new, *(rebuilt(page, deeply=True) for page, _ in train)]
    try:
        mended = repair(rules, [Known("?", None, annotation) for _, annotation in train], pages, Silent()).rules
    except RollerError:
        return {}
    return slot_f1([mended.extract(page) for page in new], batch)


def _load(folder: Path) -> Dataset:
    lines = (folder / "truth.jsonl").read_text("utf-8").replace('"page": "', f'"page": "{folder.resolve()}/pages/')
    with tempfile.TemporaryDirectory() as scratch:
        (examples := Path(scratch, "examples.jsonl")).write_text(lines, "utf-8")
        return load_examples(examples)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path)
    parser.add_argument("--splits", type=int, default=1, help="choices of example pages for each site")
    parser.add_argument("--unchanged", type=int, default=3, help="further choices, tried on unchanged pages only")
    arguments, results = parser.parse_args(), Results()
    root = arguments.sites / "sites" if (arguments.sites / "sites").is_dir() else arguments.sites
    with tempfile.TemporaryDirectory() as scratch:
        for packed in root.glob("*.tar.xz"):
            unpacked(packed, scratch)
        folders = sorted(truth.parent for top in (root, Path(scratch)) for truth in top.glob("*/truth.jsonl"))
        for folder, neighbour in zip(folders, folders[1:] + folders[:1], strict=True):
            site, strangers = _load(folder), [page for page, _ in _load(neighbour).labelled[:BATCH]]
            for seed in range(arguments.splits + arguments.unchanged):
                try_site(folder.name, site, strangers if seed < arguments.splits else [], seed, results)
            print(*results.notes, sep="\n", end="\n" if results.notes else "", file=sys.stderr, flush=True)
            results.notes.clear()
    unchanged = results.alarms.pop("unchanged")
    broken = [alarmed for some in results.alarms.values() for alarmed in some]
    for kind, some in (*results.alarms.items(), ("all broken", broken), ("unchanged", unchanged)):
        print(f"{kind:20} {sum(some):4} alarms in {len(some):4} batches  {statistics.fmean(some):6.1%}")
    print(*(f"F1 {title} {statistics.fmean(scores):.3f}" for title, scores in results.f1.items()), sep="; ")
    met = statistics.fmean(broken) >= 0.95 and statistics.fmean(unchanged) <= 0.02
    return int(not (met and statistics.fmean(results.f1["repaired"]) >= 0.95))


if __name__ == "__main__":
    sys.exit(main())
