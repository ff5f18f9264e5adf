"""Importing a file from a chat or the pages: it is looked at, confirmed, and stored in the background."""
