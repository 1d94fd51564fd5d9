"""A parsed page and its views: its tree, its text, its embedded JSON, and the locators of places in it."""
