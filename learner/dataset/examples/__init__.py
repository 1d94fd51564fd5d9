"""Reads a file of examples, JSON Lines or a spreadsheet, into a dataset."""
