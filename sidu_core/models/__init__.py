"""Finding, loading and running classifiers."""
