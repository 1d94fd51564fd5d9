"""What the app does. Views and jobs call these; each takes rows that `annotator.access` has already allowed."""
