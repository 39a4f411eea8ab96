"""Puts a known state into a database."""
