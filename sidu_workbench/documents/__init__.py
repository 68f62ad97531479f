"""Documents: create projects, and import, list and export their documents."""
