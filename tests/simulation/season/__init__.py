"""Three months of follow-ups and joining in, through the real handlers, with hostile models and dying functions."""
