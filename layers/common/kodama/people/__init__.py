"""Who is served: people, rooms and pairing."""
