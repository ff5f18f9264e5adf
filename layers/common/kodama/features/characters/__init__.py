"""Who is in a conversation, and what they know of the person."""
