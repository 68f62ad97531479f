"""The text viewer that Annotate, Compare and Review share, and the calls that it makes."""
