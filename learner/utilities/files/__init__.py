"""Saved pages: readers for folders, zips, WARC, HAR and MHTML files."""
