"""From a file to the text that its reader sees."""
