"""A file's bytes as text."""
