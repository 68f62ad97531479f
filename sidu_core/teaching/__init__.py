"""Learn a passage classifier from descriptions and from answers. Only entailment loads torch."""
