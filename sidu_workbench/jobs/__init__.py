"""Predictions and explanations as jobs for a Huey worker."""
