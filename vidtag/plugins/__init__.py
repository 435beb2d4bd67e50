"""Finding, describing, building and guarding plugins."""
