"""What a character can do, in chat and in research. A new action is one class, one line in `table`, and its text."""
