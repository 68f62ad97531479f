"""Run a model on one text: loading it, and the jobs that predict and explain."""
