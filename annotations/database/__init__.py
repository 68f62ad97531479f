"""The two databases, SQLite and PostgreSQL, and migrating, copying and archiving them."""
