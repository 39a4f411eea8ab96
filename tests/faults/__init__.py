"""Faulty and lawful variants of the reference app, by which `make faults` measures the suite itself."""
