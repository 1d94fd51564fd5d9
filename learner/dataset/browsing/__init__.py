"""Steps: signing in, filling in forms and clicking, to get to the pages that no URL leads to."""
