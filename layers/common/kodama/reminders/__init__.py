"""Messages at a time: reminders, and what the past self writes first."""
