"""The owner adds a character from the chat, by sending a card or by describing one."""
