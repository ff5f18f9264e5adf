"""The stack of template.yaml, on this computer, running the real handlers."""
