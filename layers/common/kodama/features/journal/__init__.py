"""Journal entries and their categories."""
