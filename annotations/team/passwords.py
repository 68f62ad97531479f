"""Hash and check passwords with Argon2id, at argon2-cffi's recommended cost."""

import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from sidu_core.errors import SiduError

SHORTEST = 10
LONGEST = 1024
_hasher = PasswordHasher()
_at_once = threading.Semaphore(2)  # each takes 64 MB


def hash_password(password: str, name: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise SiduError(f"a password needs {SHORTEST} to {LONGEST:,} characters")
    if password.casefold() == name.casefold():
        raise SiduError("the password must differ from the name")
    with _at_once:
        return _hasher.hash(_encoded(password))


def is_right(password: str, password_hash: str | None) -> bool:
    """Takes as long without an account, so that the time tells no names."""
    with _at_once:
        try:
            _hasher.verify(password_hash or _decoy(), _encoded(password))
        except (VerificationError, InvalidHashError):
            return False
    return password_hash is not None


@cache
def _decoy() -> str:
    return _hasher.hash("")


def _encoded(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
