"""Jiménez and Corchuelo's Roller, as their paper gives it."""
