"""What the commands of `sidu` do."""
