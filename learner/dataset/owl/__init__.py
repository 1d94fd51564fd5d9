"""Ontologies in OWL."""
