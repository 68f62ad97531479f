"""Studies: explainers scored over many documents, and what may be concluded from that."""
