"""A seeded simulation of faults around the real handlers. docs/reliability.md describes it."""
