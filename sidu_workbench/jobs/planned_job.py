"""A job before it is queued, and the key under which its result is kept and reused."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from sidu_core.text.segments import SPLITTER_VERSION
from sidu_workbench.jobs.kinds import JobKind


@dataclass(frozen=True)
class PlannedJob:
    kind: JobKind[Any]
    key: str
    text_hash: str | None
    request: BaseModel
    estimate_seconds: float
    given: bytes | None = None  # a training job's examples


def job_key(*parts: object) -> str:
    return hashlib.sha256(
        json.dumps([SPLITTER_VERSION, *parts], sort_keys=True).encode()
    ).hexdigest()
