"""Check a sample: a run's random draw of its pages, a person's answers on them, and the figures that follow."""
