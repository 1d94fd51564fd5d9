"""Users, their tokens, and their membership of projects."""
