"""What characters will not talk about, and what outranks every character."""
