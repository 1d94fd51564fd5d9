"""The default learner's kind of rule: for each slot, ways to find its values; for lists, a way to find the records."""
