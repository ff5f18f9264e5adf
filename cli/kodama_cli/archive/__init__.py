"""Exports on disk, and restoring them."""
