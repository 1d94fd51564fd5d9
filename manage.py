#!/usr/bin/env python
"""Django's management commands, on the data folder that `roller serve` uses."""

import sys

from django.core.management import execute_from_command_line

from roller_site.startup import set_up

if __name__ == "__main__":
    set_up()
    execute_from_command_line(sys.argv)
