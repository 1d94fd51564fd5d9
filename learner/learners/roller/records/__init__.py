"""Learns what a record is: an element, a line of text or a JSON object."""
