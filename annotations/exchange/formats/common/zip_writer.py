"""Write an export of many files as a ZIP archive."""

import re
import shutil
import zipfile
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from annotations.exchange.records import Remarks

_UNSAFE = re.compile(r'[\\/:*?"<>|]|^(?:\.|~\$|__MACOSX)|[. ]$')
_LONGEST_BYTES = 200
_IN_MEMORY = 1024**2


class FileNames:
    """Names that every system allows, and tells apart."""

    def __init__(self, remarks: Remarks) -> None:
        self._remarks = remarks
        self._given: dict[Hashable, str] = {}
        self._uses: dict[str, int] = {}

    def of(self, name: str, owner: Hashable, ending: str = "") -> str:
        """The `ending` is kept however long the name is."""
        if owner not in self._given:
            safe = _UNSAFE.sub("_", name).encode()[:_LONGEST_BYTES].decode(errors="ignore")
            found = safe + ending
            while found.casefold() in self._uses:
                self._uses[(safe + ending).casefold()] += 1
                found = f"{safe} ({self._uses[(safe + ending).casefold()]}){ending}"
            self._uses[found.casefold()] = 1
            self._given[owner] = found
            if found != name + ending:
                self._remarks.add("Names changed to make distinct file names", name)
        return self._given[owner]


class Archive:
    def __init__(self, package: zipfile.ZipFile, closing: ExitStack) -> None:
        self._package = package
        self._closing = closing
        self.growing: dict[str, IO[bytes]] = {}

    def add(self, path: str, content: str | bytes) -> None:
        self._package.writestr(path, content)

    def add_line(self, path: str, line: str) -> None:
        if path not in self.growing:
            self.growing[path] = self._closing.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
        self.growing[path].write(f"{line}\n".encode())


@contextmanager
def archive_into(out: IO[bytes]) -> Iterator[Archive]:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package, ExitStack() as closing:
        yield (archive := Archive(package, closing))
        for path, lines in archive.growing.items():
            lines.seek(0)
            with package.open(path, "w", force_zip64=True) as member:
                shutil.copyfileobj(lines, member)
