"""Values that Label Studio writes alike in its JSON and in its tables."""

import re
from collections.abc import Collection

from annotations.exchange.records import Remarks
from sidu_core.errors import SiduError

_WEB_ADDRESS = re.compile(r"https?://\S+")
_STORED_FILE = re.compile(
    r"(?:https?://\S+?)?/(?:data/upload/\d|data/local-files/|storage-data/|tasks/\d+/\w+/\?).*"
    r"|upload/\d+/\S+"
    r"|(?:s3|gs|azure-blob|azure-spi)://\S.*"
    r"|https?://[^\s?]+/[^\s?]+\.(?:txt|text|md|pdf)(?:\?\S*)?",
    re.I,
)


def is_flat_export(fields: Collection[str]) -> bool:
    """Whether these are the fields of its JSON-MIN, or the columns of its CSV."""
    return {"annotationid", "annotator"} <= {re.sub(r"[\s_]", "", x).lower() for x in fields}


def choice_name(choice: object) -> str:
    """A nested choice comes as the path to it."""
    return " / ".join(map(str, choice)) if isinstance(choice, list) else str(choice)


def check_is_text(value: str, origin: str, remarks: Remarks, *, has_bare_spans: bool) -> None:
    """Of a task that was uploaded or linked as a file, an export holds only the address.

    The spans of such a task have no quotes, which is what `has_bare_spans` says.
    """
    value = value.strip()
    is_on_the_web = _WEB_ADDRESS.fullmatch(value)
    if _STORED_FILE.fullmatch(value) or (is_on_the_web and has_bare_spans):
        raise SiduError(
            f"the export holds a file's path, not its text ({value[:80]}); "
            "put the file's text in place of the path"
        )
    if is_on_the_web:
        remarks.add("Texts that are only a web address, whose page was not fetched", origin)
