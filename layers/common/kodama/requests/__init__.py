"""Requests in words: what can be asked for, the phrases that code reads by itself, and checks on a model's reading."""
