"""Stored results as plain values for the screens: doubts, sort keys, differences and the geometry of charts."""
