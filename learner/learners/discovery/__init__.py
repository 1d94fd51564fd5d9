"""Discovery on pages that have no labels: their lists, the names of their columns, and their templates."""
