"""Importing a file that a person sends in a chat: it is looked at, confirmed, and stored in the background."""
