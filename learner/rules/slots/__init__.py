"""The default learner's kind of rule: selectors for the records of a list, and for the values of each slot."""
