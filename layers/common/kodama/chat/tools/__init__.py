"""What a character can do besides speaking, in chat and in research."""
