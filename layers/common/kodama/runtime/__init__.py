"""The reply and summarize functions: take an event, route it, store its receipt, send, and commit."""
