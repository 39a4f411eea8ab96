"""One module for each command, each with a `run(arguments)` that returns the exit status."""
