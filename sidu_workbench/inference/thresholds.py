"""Apply a user's own thresholds to a stored prediction."""

from collections.abc import Mapping
from dataclasses import replace

from sidu_core.explanation import Prediction, check_thresholds


def with_thresholds(prediction: Prediction, changes: Mapping[str, float]) -> Prediction:
    return replace(
        prediction, thresholds=check_thresholds(prediction.model, prediction.thresholds, changes)
    )
