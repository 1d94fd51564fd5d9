"""The search for the cheapest set of conditions that selects the labelled nodes."""
