"""`kodama chat`."""
