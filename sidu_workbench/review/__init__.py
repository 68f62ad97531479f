"""Review: the work queue, agreement, adjudication and the history."""
