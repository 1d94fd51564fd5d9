"""The removal of the passwords that Roller 0.1 stored with a project's pages, and with all that came from those.

A migration calls this with the models of its time. So it uses only the models that it is given, and edits plain JSON.
"""

import json
import zlib
from operator import methodcaller
from typing import Any

import msgspec
from django.apps.registry import Apps

from annotator.batches import as_json, each
from annotator.labelling.labels import Labels
from annotator.models import RuleVersion
from annotator.services.pages import store
from annotator.services.rules.results import digest_of, filled_slots, is_doubtful
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate, source_text
from learner.dataset.record import Record
from learner.errors import RollerError
from learner.utilities.html.passwords import login_as_written, resource_without_logins, without_passwords
from learner.utilities.html.snapshot import Resource, Snapshot
from learner.utilities.logins import without_logins
from learner.utilities.urls import without_login

_COLUMNS = {
    "RuleVersion": ("project", (), ("scores", "warnings")),
    "PageResult": ("version__project", ("template",), ()),
    "Run": ("project", (), ("alarms", "standard")),
    "RunRecord": ("run__project", ("page", "url", "detail"), ("data",)),
    "RunChange": ("run__project", ("page", "detail"), ("before", "after")),
    "RunSample": ("run__project", ("page",), ("annotation",)),
    "FailedPage": ("run__project", ("page", "error"), ()),
    "Repair": ("run__project", (), ("changes",)),
    "Job": ("project", ("message",), ("problems",)),
    "Delivery": ("project", (), ("body",)),
    "Comparison": ("project", (), ("problems", "search")),
    "ComparisonRun": ("comparison__project", (), ("data",)),
}
"""By model: the way to its project, the text columns that may quote a page, and the JSON columns that may."""

_PageEdit = tuple[Page, Page]
"""A page with its passwords, and without them."""


def remove_stored_passwords(apps: Apps, project_id: int) -> None:
    """Removes a project's passwords. Labels and results stay, but for those that were a password."""
    removal = _Removal(apps, project_id)
    removal.from_pages()
    removal.from_resources()
    removal.from_repair_examples()
    removal.from_rule_files()
    removal.from_other_columns()


class _Removal:
    def __init__(self, apps: Apps, project_id: int) -> None:
        self._apps, self._project = apps, project_id
        addresses = self._rows("Page", project=project_id, url__contains="@").values_list("url", flat=True)
        self._page_logins = set(filter(None, map(login_as_written, addresses)))
        self._deleted_values: set[tuple[str, str]] = set()
        """By slot and text. A run's records have no locators, so this is how their passwords are known."""

    def from_pages(self) -> None:
        for page in each(self._rows("Page", project=self._project), 50, methodcaller("select_related", "content")):
            old = store.unpacked_snapshot(page.content.body)
            new, name = without_passwords(old), self._text(without_login(page.name))
            if (new, name) == (old, page.name):
                continue
            fields = store.page_fields(new)
            fields["name"] = name if name == page.name else store.free_name(page.project, name)
            if self._rows("Page", project=self._project, digest=fields["digest"]).exclude(pk=page.pk).exists():
                fields["digest"] = store.twin_digest(fields["digest"], fields["name"])
            _update(page, fields)
            self._rows("PageContent", page=page).update(body=store.packed_snapshot(new))
            edit = Page(old.html), Page(new.html)
            self._move_labels(page, edit)
            for result in self._rows("PageResult", page=page):
                self._move_records(result, edit)

    def from_resources(self) -> None:
        for use in each(self._rows("PageResource", page__project=self._project, url__contains="@")):
            _update(use, {"url": self._text(without_login(use.url))})
        for row in each(self._rows("Resource", project=self._project), 8):
            old = Resource(row.content_type, bytes(row.body))
            if (new := resource_without_logins(old)) == old:
                continue
            digest = store.resource_digest(new.content_type, new.body)
            if twin := self._rows("Resource", project=self._project, digest=digest).first():
                self._rows("PageResource", resource=row).update(resource=twin)
                row.delete()
            else:
                _update(row, {"body": new.body, "digest": digest})

    def from_repair_examples(self) -> None:
        for repair in each(self._rows("Repair", run__project=self._project).exclude(examples=b""), 1):
            stored, examples = msgspec.msgpack.decode(zlib.decompress(repair.examples)), []
            for example in stored:
                new = without_passwords(old := msgspec.convert(example["snapshot"], Snapshot))
                rest = self._json(example | {"snapshot": None}, (Page(old.html), Page(new.html)))
                examples.append(rest | {"snapshot": example["snapshot"] if new == old else new})
            if examples != stored:
                _update(repair, {"examples": zlib.compress(msgspec.msgpack.encode(examples))})

    def from_rule_files(self) -> None:
        for version in each(self._rows("RuleVersion", project=self._project), 8):
            _update(version, {"body": self._text(bytes(version.body).decode()).encode()})

    def from_other_columns(self) -> None:
        for model, (way, texts, jsons) in _COLUMNS.items():
            for row in each(self._rows(model, **{way: self._project}), select=methodcaller("only", *texts, *jsons)):
                fields = {name: self._text(getattr(row, name)) for name in texts}
                _update(row, fields | {name: self._json_column(getattr(row, name)) for name in jsons})

    def _rows(self, model: str, **conditions: object) -> Any:
        return self._apps.get_model("annotator", model).objects.filter(**conditions)

    def _move_labels(self, page: Any, edit: _PageEdit) -> None:
        for annotation in self._rows("Annotation", page=page):
            labels = self._json_column(annotation.labels, edit)
            summary = as_json(msgspec.json.decode(labels, type=Labels).summary())
            _update(annotation, {"labels": labels, "summary": summary})
        for step in each(self._rows("AnnotationStep", annotation__page=page)):
            _update(step, {"labels": self._json_column(step.labels, edit)})

    def _move_records(self, result: Any, edit: _PageEdit) -> None:
        """Moves a result's records to the edited page, and renews the columns that follow from them."""
        version, records = RuleVersion(slots=result.version.slots), []
        for row in each(self._rows("RecordRow", result=result)):
            data = self._json_column(row.data, edit)
            records.append(msgspec.json.decode(data, type=Record))
            _update(row, {"data": data, "doubtful": is_doubtful(records[-1])})
        _update(result, {"filled": filled_slots(version, records), "digest": digest_of(version, records)})

    def _text(self, text: str) -> str:
        for login in self._page_logins:
            text = text.replace(login, "//")
        return without_logins(text)

    def _json_column(self, stored: Any, edit: _PageEdit | None = None) -> Any:
        """For a JSON field, or for a text field that holds JSON or nothing."""
        if not isinstance(stored, str):
            return self._json(stored, edit)
        if not stored or (not edit and not self._deleted_values and self._text(stored) == stored):
            return stored
        new = self._json(old := json.loads(stored), edit)
        return stored if new == old else as_json(new)

    def _json(self, data: Any, edit: _PageEdit | None) -> Any:
        """The data without passwords, with its locators moved to the edited page. None if it located a password."""
        match data:
            case str():
                return self._text(data)
            case list():
                return [new for old in data if (new := self._json(old, edit)) is not None or old is None]
            case {"xpath": _, "quote": _} if edit:
                return msgspec.to_builtins(self._moved(msgspec.convert(data, Locator), *edit))
            case dict():
                cleaned = {key: self._json(value, edit) for key, value in data.items() if key != "values"}
                if "values" in data:
                    cleaned["values"] = self._slot_values(data["values"], edit)
                return None if data.get("locator") and not cleaned["locator"] else cleaned
        return data

    def _slot_values(self, slots: Any, edit: _PageEdit | None) -> Any:
        """A record's values by slot, less those that were a password."""
        if not isinstance(slots, dict):
            return self._json(slots, edit)
        kept: dict[str, list[Any]] = {}
        for slot, values in slots.items():
            for value in values:
                if (new := self._json(value, edit)) is None:
                    self._deleted_values.add((slot, value["text"]))
                elif "locator" in value or (slot, value["text"]) not in self._deleted_values:
                    kept.setdefault(slot, []).append(new)
        return kept

    def _moved(self, locator: Locator, old: Page, new: Page) -> Locator | None:
        if (element := locator.element(old)) is None or (number := old.number(element)) >= len(new.elements):
            return msgspec.structs.replace(locator, quote=self._text(locator.quote))
        target, attribute = new.elements[number], locator.attribute
        was, now = source_text(element, attribute), source_text(target, attribute)
        if now == was:
            return locator
        if not now:
            return None
        if locator.span is None:
            return locate(new, target, attribute=attribute)
        try:
            before = self._text(was[: locator.span[0]])
            return locate(new, target, self._text(locator.quote), before=before, attribute=attribute)
        except RollerError:
            return None


def _update(row: Any, fields: dict[str, Any]) -> None:
    if changed := {name: value for name, value in fields.items() if value != getattr(row, name)}:
        type(row).objects.filter(pk=row.pk).update(**changed)
