"""What companions look up by themselves, and the notes that they keep."""
