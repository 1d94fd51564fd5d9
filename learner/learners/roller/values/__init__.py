"""Learns how to find the values of one slot within a record."""
