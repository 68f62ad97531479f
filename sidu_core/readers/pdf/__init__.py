"""PDF: from placed words to paragraphs in reading order."""
