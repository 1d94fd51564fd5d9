"""Chromium: finding it, and rendering pages in it. Run this package to install it."""
