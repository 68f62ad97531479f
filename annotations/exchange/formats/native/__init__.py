"""The product's own JSON Lines."""
