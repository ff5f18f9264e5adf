"""Builds the functions with SAM and starts them cold, for cold_start.py."""
