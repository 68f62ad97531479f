"""Make classifiers for a user's own labels, and evaluate them."""
