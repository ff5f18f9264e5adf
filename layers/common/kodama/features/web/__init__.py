"""Signing in to the stack's pages from a chat."""
