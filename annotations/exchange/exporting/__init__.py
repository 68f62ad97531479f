"""From a project's stored documents to a file."""
