"""Guesses the records of a list that the user has not labelled yet."""
