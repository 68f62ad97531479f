"""Annotate: an annotator labels documents and marks their rationales."""
