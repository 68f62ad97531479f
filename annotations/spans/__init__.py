"""People's layers of spans and labels: saving them, their history, and the gold."""
