"""The queue and the worker. Each feature declares its own kinds of job."""
