"""Several people on one server: accounts, rights, the work queue and review."""
