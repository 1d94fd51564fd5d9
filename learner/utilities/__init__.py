"""Services that know nothing of slots or rules."""
