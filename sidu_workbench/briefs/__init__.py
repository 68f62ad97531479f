"""A decision with its passages in plain words: on the Brief page, and as a report."""
