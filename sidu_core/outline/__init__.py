"""A document's structure: its sections, how a place in it is cited, and what can be quoted."""
