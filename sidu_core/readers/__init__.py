"""Read a file of any supported kind into the text that a person would see in it."""
