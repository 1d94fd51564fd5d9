"""Readers for CSV and XLSX files, and for lists of URLs."""
