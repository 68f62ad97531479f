"""What all pages share: the shell, the user, the URL, notices, tables and downloads."""
