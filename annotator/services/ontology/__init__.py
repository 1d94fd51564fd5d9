"""A project's slots, and the OWL files and starters that they come from."""
