"""Show and mark ranges of a frozen text on the pages of the PDF that it was read from."""
