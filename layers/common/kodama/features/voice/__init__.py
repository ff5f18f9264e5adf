"""Spoken replies: a voice message is answered with audio as well as text."""
