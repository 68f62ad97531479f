"""A reader, a writer or both for each file format. None of them touches the store."""
