"""A person's settings and usage, and the help."""
