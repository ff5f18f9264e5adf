"""The owner's side of personas and prompt templates: checking, editing and carrying them. No user interface."""
