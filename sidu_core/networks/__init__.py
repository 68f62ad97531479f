"""Run a Hugging Face model on batches. All knowledge of how architectures differ is here."""
