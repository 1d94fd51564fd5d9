"""The REST API: a thin skin over `annotator.services`, with a module for each kind of thing."""
