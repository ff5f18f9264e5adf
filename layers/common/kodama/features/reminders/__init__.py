"""Setting, changing and delivering reminders."""
