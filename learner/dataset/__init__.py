"""Pages, ontologies, annotations and records, and the files that hold them."""
