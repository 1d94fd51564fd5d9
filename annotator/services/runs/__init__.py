"""Runs: crawls of a project's site with its live rule, their schedules, checks and changes."""
