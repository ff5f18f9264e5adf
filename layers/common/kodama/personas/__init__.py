"""Who the characters are."""
