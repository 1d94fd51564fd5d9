"""A script or an escape can cut a character in half, and half of one cannot be stored."""

import re

HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
