"""LINE, through line-bot-sdk."""
