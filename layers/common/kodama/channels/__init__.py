"""The platforms that people talk on. Past this package nothing asks which one it is."""
