"""Published corpora, each in the form in which it is distributed."""
