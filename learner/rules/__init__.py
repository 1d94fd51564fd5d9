"""What learners produce, and how it runs on a page."""
