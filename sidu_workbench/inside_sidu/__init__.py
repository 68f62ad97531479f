"""Inside SIDU: how SIDU gets from masks to a heatmap, for teaching."""
