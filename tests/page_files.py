"""The pages in a file that a test has as bytes."""

import io

from learner.utilities.files.formats import OpenFile
from learner.utilities.files.read import read_source


def read_pages(name, body):
    return read_source(OpenFile(name, io.BytesIO(body)))
