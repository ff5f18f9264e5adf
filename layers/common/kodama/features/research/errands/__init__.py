"""Errands: a person asks for something to be found out, and the answer comes back later, with its sources."""
