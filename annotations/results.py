"""Predictions and explanations as they are stored: a JSON record, and arrays in NumPy's format."""

import io
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from annotations.store import Store
from annotations.tables import FrozenText, Job, Result
from sidu_core.errors import SiduError
from sidu_core.explanation import Explanation, Prediction

_ARRAYS = ("ranges", "scores", "token_ranges")


def pack(result: Prediction | Explanation) -> tuple[dict[str, Any], bytes | None]:
    if isinstance(result, Prediction):
        return {"prediction": asdict(result)}, None
    record = {field.name: getattr(result, field.name) for field in fields(result)}
    del record["text"]
    arrays = io.BytesIO()
    np.savez_compressed(arrays, **{name: record.pop(name) for name in _ARRAYS})
    return record | {"prediction": asdict(result.prediction)}, arrays.getvalue()


def load_prediction(store: Store, key: str) -> Prediction | None:
    with store.reading() as session:
        result = session.get(Result, key)
        return _prediction(result.record) if result else None


def load_explanation(store: Store, key: str, text_hash: str) -> Explanation:
    with store.reading() as session:
        result = session.get(Result, key)
        if not result or not result.arrays or session.get_one(Job, key).text_hash != text_hash:
            raise SiduError("this document has no such explanation")
        record: dict[str, Any] = result.record | {
            "text": session.get_one(FrozenText, text_hash).content,
            "prediction": _prediction(result.record),
            "warnings": tuple(result.record["warnings"]),
        }
        with np.load(io.BytesIO(result.arrays), allow_pickle=False) as arrays:
            return Explanation(**record, **{name: arrays[name] for name in _ARRAYS})


def _prediction(record: dict[str, Any]) -> Prediction:
    values = record["prediction"]
    return Prediction(**values | {"predicted": tuple(values["predicted"])})
