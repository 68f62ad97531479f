"""Errors that are meant for the user."""

from pydantic import ValidationError


class SiduError(Exception):
    """Bad input or a missing resource. The message is one line that names the cause."""


class PasswordError(SiduError):
    """A file's password is missing or wrong."""


class DownloadError(SiduError):
    """A model's name led to no download."""


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def describe_invalid(error: ValidationError) -> str:
    """The first problem that pydantic found, as `field: what is wrong`."""
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
