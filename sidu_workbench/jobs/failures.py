"""Put the reason that a job failed into words for the user."""

import logging

from sidu_core.errors import SiduError, first_line

_log = logging.getLogger(__name__)


def why_it_failed(error: Exception) -> str:
    if isinstance(error, SiduError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is too little memory; try the quick preset."
    _log.error("a job failed", exc_info=error)
    return f"This failed unexpectedly: {first_line(error)}"
