"""What all commands share: flags, the files and projects that they name, and messages."""
