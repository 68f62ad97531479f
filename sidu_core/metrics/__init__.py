"""Measure heatmaps: against rationales, against the model, and over a corpus."""
