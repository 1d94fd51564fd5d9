"""The Roller paper's catalogue: attributive features, relational features, and the vectors made of them."""
