"""Other annotation tools' formats."""
