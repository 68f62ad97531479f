"""The limits on the size of an input."""

MAX_FILE_BYTES = 100 * 1000**2
MAX_DOCUMENT_CHARACTERS = 2_000_000
MAX_JSON_DEPTH = 100  # lists and objects inside each other
MAX_ARCHIVE_MEMBERS = 200_000
MAX_ARCHIVE_BYTES = 8 * 1000**3
MAX_OFFICE_BYTES = 500 * 1000**2  # expanded
MAX_PARSER_BYTES = 4 * 1000**3
MAX_PARSER_SILENCE = 60  # seconds without progress
