"""Settings: a project's labels and people, and the server's accounts, device and backups."""
