"""Frozen text, its words and sentences, and ranges of code points into it."""
