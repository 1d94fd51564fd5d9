"""Rules, which learners produce: their kinds, how they run on a page, and the rule file."""
