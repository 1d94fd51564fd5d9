"""A project's stored pages."""
