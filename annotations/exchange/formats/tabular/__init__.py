"""Corpora that come as a table: CSV, TSV, a spreadsheet, or flat JSON records."""
