"""The workspace on this host: its store, its model folders and its caches."""
