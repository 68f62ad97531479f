"""Choose a model, a reading, a label and explainers, on any page that runs a model."""
