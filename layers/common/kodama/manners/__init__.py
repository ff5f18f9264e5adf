"""When we may speak without being asked. Reminders that a person set are not subject to any of this."""
