import os
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from learner import Annotation, Monitor, Page, Record, RollerError, Value
from learner.learners.factory import LEARNERS
from learner.utilities.html.snapshot import RENDERING_PROPERTIES, Rendering
from learner.validation.laboratory import Comparison, Limits, Protocol, comparison, keys, parse_variants
from learner.validation.laboratory.comparison import traits_of
from tests.laboratory_cases import dataset, example, install, shop, write_shop
from tests.running_app import eventually

ONCE = Protocol(splits=1)


@pytest.fixture
def pid_file(tmp_path, monkeypatch):
    install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LABORATORY_PID", str(tmp_path / "pid"))
    vars(LEARNERS).pop("_offered", None)
    yield tmp_path / "pid"
    vars(LEARNERS).pop("_offered", None)


def compare(learners, protocol=ONCE, limits=None, data=None):
    return Comparison({"shop": data or shop()}, parse_variants([learners]), protocol, limits)


def test_failures_do_not_stop_the_rest_and_no_rule_is_scored_on_its_own_pages(pid_file):
    runs = compare("raiser,quitter,glutton,memoriser,roller", limits=Limits(megabytes=250)).run(jobs=2)
    outcomes = {run.variant.name: run.outcome for run in runs}
    assert outcomes["raiser"].cause == "KeyError: 'lost'"
    assert outcomes["quitter"].cause == "its process ended with status 7: goodbye"
    assert outcomes["glutton"].kind == "memory"
    assert (outcomes["memoriser"].measure("precision"), outcomes["memoriser"].measure("recall")) == (None, 0)
    assert outcomes["roller"].measure("f1") == 1 and outcomes["roller"].records.right == 2


@pytest.mark.parametrize("learner", ["spinner", "sleeper"])
def test_the_deadline_ends_the_process(pid_file, monkeypatch, learner):
    monkeypatch.setattr("learner.validation.laboratory.isolation._PATIENCE", 2)
    (run,) = compare(learner, limits=Limits(seconds=2)).run()
    assert run.outcome.kind == "deadline"
    assert not psutil.pid_exists(int(pid_file.read_text()))


def test_a_monitor_cancels(pid_file):
    class Impatient(Monitor):
        def progress(self, fraction, message):
            if pid_file.exists() and pid_file.read_text():
                raise InterruptedError

    with pytest.raises(InterruptedError):
        list(compare("spinner").run(monitor=Impatient()))
    assert not psutil.pid_exists(int(pid_file.read_text()))


def test_a_run_does_not_outlive_a_killed_comparison(pid_file, tmp_path):
    words = ["compare", str(write_shop(tmp_path / "shop")), "--learner", "sleeper"]
    program = f"from learner.commands.dispatch import *; run(COMMANDS, {words})"
    with subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(tmp_path)}) as parent:
        eventually(lambda: pid_file.exists() and pid_file.read_text())
        child = psutil.Process(int(pid_file.read_text()))
        parent.kill()
    for _ in range(600):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    child.kill()
    pytest.fail("the run went on")


def test_only_runs_with_the_same_inputs_are_reused(pid_file, monkeypatch):
    done = list(compare("roller,raiser").run())
    assert [run.split for run in compare("roller", Protocol(splits=2)).run(done)] == [1]

    def reused(**changes):
        return [run.variant.name for run in compare("nlr,raiser,roller", **changes).reusable(done)]

    def with_first(**changes):
        return dataset([replace(example(0), **changes), *shop().examples[1:]])

    assert reused() == reused(data=with_first(page=Page(example(0).page.html, name="moved"))) == ["raiser", "roller"]
    assert reused(limits=Limits(seconds=9000)) == ["roller"]
    assert not reused(limits=Limits(seconds=1))
    assert not reused(protocol=Protocol(5, 1))
    assert not reused(data=with_first(page=Page(example(0).page.html + "<hr>")))
    assert not reused(data=with_first(annotation=Annotation((Record({"name": [Value("Shop")]}),))))
    monkeypatch.setattr(keys, "_own_source", lambda: "edited")
    assert not reused()


def test_each_page_is_laid_out_once_and_only_when_needed(monkeypatch):
    measured = []

    def measure(html, url):
        measured.append(html)
        return Rendering(RENDERING_PROPERTIES, ())

    monkeypatch.setattr(comparison, "measure", measure)
    monkeypatch.setenv("ROLLER_CHROMIUM", "none")
    assert len(list(compare("nlr").run())) == 1 and not measured
    runs = list(compare("roller-paper:jrip:kappa,phi", Protocol(splits=2)).run(jobs=2))
    assert [run.outcome.measure("f1") for run in runs] == [1] * 4
    assert len(measured) == len(set(measured)) == 8


def test_a_missing_browser_is_told_once(monkeypatch, caplog):
    monkeypatch.setenv("ROLLER_CHROMIUM", "none")
    (run,) = compare("roller-paper").run()
    assert run.outcome.measure("f1") == 1 and caplog.text.count("has no rendering features") == 1


def test_a_small_dataset_is_named_before_any_run():
    with pytest.raises(RollerError, match=r"^stall: .* there are 3"):
        Comparison({"shop": shop(), "stall": shop(3)}, parse_variants(["roller"]))


def test_markup_errors_are_counted():
    def errors(html):
        return traits_of(dataset([replace(example(0), page=Page(html))])).markup_errors

    assert errors("<div><p>a</b></i></div>") > errors("<div><p>a</p></div>") == 0
    assert errors("") <= 1
