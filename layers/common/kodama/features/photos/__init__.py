"""Keeping the journal's photos, and showing them again."""
