"""What an action is, what it is given and what it returns. `invoke` runs one for any caller."""
