"""Every statement of the contract's part, in SQLAlchemy Core. Hot ones are built once, not on each call."""
