"""Importing a file that a person sends in a chat or from the pages: it is looked at, confirmed, and stored in the background."""
