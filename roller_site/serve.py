"""roller serve"""

import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from learner.errors import RollerError

HOST = "127.0.0.1"
MAX_UPLOAD_BYTES = 1024**3


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", metavar="N", type=_port, default=8000, help="default %(default)s; 0 takes a free one")
    parser.add_argument("--data", metavar="DIR", type=Path, help="where projects are kept (also ROLLER_DATA)")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def run(arguments: Namespace) -> int:
    from filelock import FileLock, Timeout

    from roller_site.data_folder import data_folder
    from roller_site.startup import set_up

    if arguments.data:
        os.environ["ROLLER_DATA"] = str(arguments.data.expanduser().resolve())
    with _listen(arguments.port) as listener:
        set_up()
        try:
            with FileLock(data_folder() / "serve.lock", blocking=False):
                _serve(listener, open_browser=not arguments.no_open)
        except Timeout as error:
            raise RollerError(
                f"another Roller is already using {data_folder()}; stop it, or choose a folder with --data"
            ) from error
    return 0


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise RollerError(f"port {port} {cause}; choose another with --port") from error


def _serve(listener: socket.socket, *, open_browser: bool) -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import reverse
    from waitress.server import create_server

    from annotator.services import accounts

    call_command("migrate", verbosity=0)
    call_command("prune_db_task_results", queue_name="*", min_age_days=1, verbosity=0)
    owner = accounts.owner()
    accounts.revoke_tokens(owner)
    link = f"http://{HOST}:{listener.getsockname()[1]}{reverse('sign-in')}?token="
    server = create_server(
        get_wsgi_application(), sockets=[listener], threads=8, max_request_body_size=MAX_UPLOAD_BYTES, ident="Roller"
    )
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    from roller_site.supervisor import Supervisor

    with Supervisor(settings.JOB_QUEUES) as supervisor:
        threading.Thread(target=server.run, daemon=True).start()
        print(f"Roller keeps its data in {settings.DATA_FOLDER}. Ctrl-C stops it. Sign in at:", file=sys.stderr)
        print(link + accounts.issue_token(owner), flush=True)
        if open_browser:
            # Other users can read a browser's command line, so the link on it works only once.
            once = link + accounts.issue_token(owner, single_use=True)
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
        while not stopping.wait(1):
            supervisor.check()
