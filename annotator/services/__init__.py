"""The app's operations, which views, the API and jobs call with rows that `annotator.access` has already allowed."""
