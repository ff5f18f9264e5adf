"""Reminders and rituals as they are stored, and the schedules that fire them."""
