"""Talk that no webhook brings: Discord's ordinary messages, and the characters among themselves."""
