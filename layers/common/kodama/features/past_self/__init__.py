"""Asking the self of an earlier day, and letting a guest talk to one's past self."""
