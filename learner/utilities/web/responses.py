"""Why an address gave no page, in the same words for the browser and the plain download."""

from http.client import responses

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.html.resources import media_type
from learner.utilities.html.size_guard import check_size

HTML_TYPES = ("text/html", "application/xhtml+xml")


def load_failure(url: str, cause: object) -> RollerError:
    return RollerError(f"{url} could not be loaded: {cause}.")


def too_slow(url: str) -> RollerError:
    return load_failure(url, f"it is too slow, and took more than {limits.LOAD_SECONDS:g} seconds")


def too_many_redirects(url: str) -> RollerError:
    return load_failure(url, f"too many redirects (more than {limits.MAX_REDIRECTS})")


def check_status(url: str, status: int) -> None:
    if status >= 300:
        raise load_failure(url, f"the server answered {status} {responses.get(status, '')}".strip())


def check_page_headers(url: str, content_type: str | None, length: str | None) -> None:
    kind = media_type(content_type)
    if kind and kind not in HTML_TYPES:
        what = "a PDF" if kind == "application/pdf" else "an image" if kind.startswith("image/") else f"a {kind} file"
        raise RollerError(f"{url} is {what}, not a web page.")
    if length and length.isdecimal():
        check_size(int(length), url)
