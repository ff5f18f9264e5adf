"""A character's notes about and for one person: Markdown in S3 that opens in Obsidian."""
