"""Scores from pages that a rule did not learn from."""
