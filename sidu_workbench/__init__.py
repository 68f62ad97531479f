"""The app, its worker and the command line. Not a public Python interface."""
