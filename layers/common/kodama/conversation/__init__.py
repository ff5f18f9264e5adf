"""What is stored about a conversation: its state, turns, summaries, friend book and receipts."""
