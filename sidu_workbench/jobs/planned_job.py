"""A job before it is queued, and the key under which its result is kept and reused."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from sidu_workbench.jobs.kinds import JobKind

# Stored keys begin with this, so it must not change. It does not follow the sentence splitter's
# version: a result keeps its own ranges, and stays in use when sentences are split differently.
_KEY_PREFIX = "2+sentencex-1.0.32"


@dataclass(frozen=True)
class PlannedJob:
    kind: JobKind[Any]
    key: str
    text_hash: str | None
    request: BaseModel
    estimate_seconds: float
    given: bytes | None = None  # a training job's examples


def job_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps([_KEY_PREFIX, *parts], sort_keys=True).encode()).hexdigest()
