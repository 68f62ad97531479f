"""Projects with their labels and documents, the people in them, and their rights."""
