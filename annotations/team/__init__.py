"""Several people on one server: accounts, sign-in, the work queue and agreement."""
