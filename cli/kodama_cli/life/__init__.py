"""The owner's side of an inner life: carrying a vault, and trying a persona out."""
