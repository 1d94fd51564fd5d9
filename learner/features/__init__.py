"""Features: the properties of a node and its neighbours that a rule's conditions test."""
