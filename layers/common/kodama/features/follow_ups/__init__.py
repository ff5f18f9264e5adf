"""Asking how something went: the person's choice of how, the list, and writing first."""
