"""What only a corpus can tell: ERASER's measures, complexity, intervals and tests."""
