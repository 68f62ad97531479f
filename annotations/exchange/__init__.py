"""Import and export. A format turns files into records, and stored documents into files."""
