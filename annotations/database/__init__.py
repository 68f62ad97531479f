"""What differs between SQLite and PostgreSQL, and moving a whole database."""
