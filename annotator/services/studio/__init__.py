"""Labelling: saving labels, importing them, and making suggestions."""
