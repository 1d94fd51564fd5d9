"""The Django app: projects, their pages and labels, and the screens, API and jobs that work on them."""
