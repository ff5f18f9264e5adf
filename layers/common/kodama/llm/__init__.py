"""Language models, and what they may cost."""
