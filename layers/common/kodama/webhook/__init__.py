"""The public endpoint. LINE allows two seconds, so it imports only the standard library and PyNaCl."""
