"""Kodama: characters that remember you. These modules are internal; docs/interfaces.md lists what is stable."""
