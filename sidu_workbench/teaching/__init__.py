"""Teach: an expert makes a model for their own labels by answering yes or no."""
