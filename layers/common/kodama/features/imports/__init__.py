"""Importing diaries and chat exports. Files arrive as a name and bytes, never as a local path."""
