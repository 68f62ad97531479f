"""Import and export. Readers turn a format into records; `importing` stores records."""
