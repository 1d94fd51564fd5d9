"""Rule versions: learning them, comparing them, and the records that they find on stored pages."""
