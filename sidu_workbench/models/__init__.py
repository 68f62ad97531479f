"""Models: describe, train and evaluate classifiers for a project's labels."""
