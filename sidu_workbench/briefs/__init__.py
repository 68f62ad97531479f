"""Brief: a model's decision with its passages in plain words, on the page and as a report."""
