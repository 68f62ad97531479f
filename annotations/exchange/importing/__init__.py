"""From files to stored documents: detect the format, check everything, and then write."""
