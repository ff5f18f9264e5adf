"""The past self writes first: a daily question, an old entry, a weekly review and a monthly mission check."""
