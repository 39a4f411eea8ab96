pytest_plugins = ["recallspec.plugin"]
