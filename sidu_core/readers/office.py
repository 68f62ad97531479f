"""Open the ZIP package of an Office file."""

import io
import zipfile

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_OFFICE_BYTES


def open_package(data: bytes) -> zipfile.ZipFile:
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in package.infolist()) > MAX_OFFICE_BYTES:
        raise SiduError(f"it expands past the limit of {MAX_OFFICE_BYTES // 1000**2} MB")
    return package
