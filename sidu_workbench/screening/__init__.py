"""Screen: run a model over all of a project's documents."""
