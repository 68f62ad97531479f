"""The rows of jobs, workers, results, studies and the models that hosts share."""
