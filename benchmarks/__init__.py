"""Benchmarks and the stress run."""
