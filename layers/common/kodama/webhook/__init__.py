"""The public door. LINE allows it two seconds, so it imports only the standard library and, for Discord, PyNaCl."""
