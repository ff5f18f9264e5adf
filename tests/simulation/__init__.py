"""Long runs of the real handlers. Tests run short ones, and the scripts in benchmarks/ run them in full."""
