"""Data that people own: exporting it, and erasing it."""
