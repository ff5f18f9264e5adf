"""Pairing, admitting rooms, and linking one person's accounts."""
