import threading

import pytest

from annotator.jobs import time_limits
from learner.errors import RollerError
from learner.progress import Monitor


@pytest.mark.parametrize("text", ["0", "-1", "1.5", "an hour"])
def test_a_wrong_setting_is_named(monkeypatch, text):
    monkeypatch.setenv("ROLLER_LEARNING_SECONDS", text)
    with pytest.raises(RollerError, match=f"ROLLER_LEARNING_SECONDS is {text}"):
        time_limits.seconds("learning")


def test_work_that_is_stuck_is_left_behind_and_ends_at_its_next_report(monkeypatch):
    monkeypatch.setattr(time_limits, "_WINDING_UP_SECONDS", 0)
    stuck, released, ended, went_on = (threading.Event() for _ in range(4))

    class Impatient(Monitor):
        def progress(self, fraction, message):
            if stuck.is_set():
                raise RollerError("Too long.")

    def work(monitor):
        stuck.set()
        released.wait(60)
        try:
            monitor.progress(0.5, "")
            went_on.set()
        finally:
            ended.set()

    with pytest.raises(RollerError, match="Too long"):
        time_limits.run_interruptibly(work, Impatient())
    released.set()
    assert ended.wait(60)
    assert not went_on.is_set()
