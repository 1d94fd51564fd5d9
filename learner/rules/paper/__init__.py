"""The rules of the Roller paper: a context, a classifier of nodes, and how classified nodes become records."""
