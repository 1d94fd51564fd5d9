"""A database backend for PostgreSQL."""
