"""Work on a whole workspace: backing it up, restoring it, and purging a document."""
