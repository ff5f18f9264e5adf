"""The mission: the values and roles that the past self answers from."""
