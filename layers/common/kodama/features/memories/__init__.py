"""Searching, pinning, editing and forgetting memories."""
