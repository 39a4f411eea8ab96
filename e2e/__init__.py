"""Browser tests of the reference app's page."""
