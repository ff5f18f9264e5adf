"""The web console: pages drawn on the owner's computer, from the same use cases that chat runs."""
