"""Techniques that turn a dataset into a rule."""
