"""Pairing, linking, settings, privacy, usage and help."""
