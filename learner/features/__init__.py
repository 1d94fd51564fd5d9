"""What can be said about a node and its neighbours."""
