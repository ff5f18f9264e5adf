"""Reading a time in Japanese or English with no model: text, tokens, fields, then a checked time or a question."""
