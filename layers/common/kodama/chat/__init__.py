"""One conversation: who speaks, what they see, and how the answer goes out."""
