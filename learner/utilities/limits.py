"""The limits on what is loaded. Each lies well above what real sites need; docs/limits.md lists them."""

MEGABYTE = 1024 * 1024

MAX_PAGE_BYTES = 50 * MEGABYTE
MAX_TAGS = 1_000_000
"""Start and end tags together."""
MAX_ELEMENTS = 1_000_000
"""A parser adds elements that have no tags: it opens a formatting element that was left open again in each block."""
MAX_DEPTH = 5_000
PARSE_SECONDS = 5
PARSE_BYTES = 1024 * MEGABYTE
MAX_FRAMES = 100

MAX_RESOURCE_BYTES = 20 * MEGABYTE
MAX_RESOURCES = 1_000
MAX_RESOURCES_BYTES = 100 * MEGABYTE

MAX_ARCHIVE_DEPTH = 2
MAX_ZIP_MEMBERS = 200_000
MAX_EXPANSION = 200
"""How many times its own size a file may unpack to, at all levels together, once past `HARMLESS_EXPANSION_BYTES`."""
HARMLESS_EXPANSION_BYTES = 200 * MEGABYTE
MAX_CAPTURE_BYTES = 300 * MEGABYTE
"""For a HAR file, which has to be read whole, and for the styles and images that are taken from a WARC file."""
MAX_MHTML_BYTES = 150 * MEGABYTE
MAX_HEADER_BYTES = MEGABYTE
"""Of a record in a WARC file."""

AT_A_TIME = 4
"""Requests to one host, where no delay is asked for; and tabs in the browser."""
MAX_REDIRECTS = 10
CONNECT_SECONDS = 10.0
LOAD_SECONDS = 45.0
SETTLE_SECONDS = 10.0
"""How long scripts may go on building a page that has arrived."""


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE} MB"
