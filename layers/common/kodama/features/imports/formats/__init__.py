"""One module for each format. A new one ends with `FORMAT = Format(...)`, and gets a line in `table.py`."""
