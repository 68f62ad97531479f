"""The parts of the Inside SIDU page."""
