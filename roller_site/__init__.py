"""The Django site: its settings, the `roller` command, the HTTP server and the workers."""
