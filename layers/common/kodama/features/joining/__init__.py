"""A character joining a room's talk without being called."""
