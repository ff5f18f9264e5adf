"""A person's say over their data: how much is kept, exporting it and erasing it."""
