"""Learning without labels: the one pipeline of `propose`, `adapt`, repair and the studio's first suggestions.

It reads pages as a table (`tables`), whose rows are a list's records or whole pages, and finds its columns (`columns`).
It then matches the columns to slots (`matching`) or names them (`naming`), and hands them to the default learner as
examples (`guess`).
"""

from learner.learners.proposing.guess import Guess, Guesser, SlotGuess, guess_labels, learn_guessed, with_texts

__all__ = ["Guess", "Guesser", "SlotGuess", "guess_labels", "learn_guessed", "with_texts"]
