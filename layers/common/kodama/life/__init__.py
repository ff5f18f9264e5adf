"""A companion's inner life: actions, research and its vault."""
