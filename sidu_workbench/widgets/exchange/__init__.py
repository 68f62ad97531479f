"""Importing and exporting in the app."""
