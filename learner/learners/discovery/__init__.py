"""Tells the templates of pages that have no labels apart."""
