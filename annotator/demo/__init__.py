"""The demo project: an invented tea shop, built from the templates in templates/demo/."""
