"""Quiet hours, muting and the daily cap on unasked messages."""
