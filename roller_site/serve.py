"""The `roller serve` command, which runs the app's server and its workers."""

import errno
import signal
import socket
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from learner.errors import RollerError

HOST = "127.0.0.1"
MAX_WORKERS = 32
_LOOKS_A_SECOND = 8
"""How often the server looks for new jobs."""


def configure(parser: ArgumentParser) -> None:
    port, count = _number(0, 65535), _number(1, MAX_WORKERS)
    parser.add_argument("--port", metavar="N", type=port, default=8000, help="default %(default)s; 0 takes a free one")
    parser.add_argument("--data", metavar="DIR", type=Path, help="where projects are kept (also ROLLER_DATA)")
    parser.add_argument("--workers", metavar="N", type=count, default=1, help="for each kind of job; default 1")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")


def _number(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"{text!r} is not a number from {least} to {most}")
        return int(text)

    return number


def run(arguments: Namespace) -> int:
    from roller_site.data_folder import choose_data_folder
    from roller_site.database import as_only_server
    from roller_site.startup import set_up

    choose_data_folder(arguments.data)
    with _listen(arguments.port) as listener:
        set_up()
        with as_only_server() as renew_lock:
            _serve(listener, arguments.workers, renew_lock, open_browser=not arguments.no_open)
    return 0


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise RollerError(f"port {port} {cause}; choose another with --port") from error


def _serve(listener: socket.socket, workers: int, renew_lock: Callable[[], None], *, open_browser: bool) -> None:
    from django.conf import settings
    from django.core.management import call_command

    from annotator.jobs import time_limits
    from annotator.services.projects import remove_abandoned
    from roller_site.database import bring_up_to_date
    from roller_site.gateway import server_on
    from roller_site.supervisor import Supervisor

    for limit in time_limits.DEFAULTS:
        time_limits.seconds(limit)  # a wrong setting is refused now, and not in the middle of a job
    bring_up_to_date()
    remove_abandoned()
    call_command("prune_db_task_results", queue_name="*", min_age_days=1, verbosity=0)
    call_command("clearsessions")
    server = server_on(listener)
    heard: list[int] = []  # not an Event, whose lock a second signal would wait on inside the first
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: heard.append(number))

    with Supervisor(settings.JOB_QUEUES, workers, renew_lock) as supervisor:
        threading.Thread(target=server.run, daemon=True).start()
        _announce(f"http://{HOST}:{listener.getsockname()[1]}", open_browser=open_browser)
        while not heard:
            supervisor.check()
            for _ in range(_LOOKS_A_SECOND):
                supervisor.wake_workers()
                time.sleep(1 / _LOOKS_A_SECOND)


def _announce(address: str, *, open_browser: bool) -> None:
    from django.conf import settings
    from django.urls import reverse

    from annotator import first_start
    from annotator.services.accounts import tokens

    print(f"Roller keeps its data in {settings.DATA_FOLDER}. Ctrl-C stops it.", end=" ", file=sys.stderr)
    if settings.SHARED:  # a service's output goes to logs, which are no place for a sign-in link
        print(f"`roller users add NAME` makes an account. Pass {settings.PUBLIC_URL} on to:", file=sys.stderr)
        print(address, flush=True)
        return
    owner, link = first_start.owner(), f"{address}{reverse('sign-in')}?token="
    tokens.revoke_tokens(owner)
    print("Sign in at:", file=sys.stderr)
    print(link + tokens.issue_token(owner), flush=True)
    if open_browser:
        # Other users can read a browser's command line, so the link on it works only once.
        once = link + tokens.issue_token(owner, single_use=True)
        threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
