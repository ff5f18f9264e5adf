"""Times and dates: reading them from words, working out repeats, and putting them back into words. No I/O."""
