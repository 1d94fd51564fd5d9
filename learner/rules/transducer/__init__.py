"""Rules that are finite-state transducers over a page's text view."""
