"""The queue, the worker, and all that runs as a job."""
