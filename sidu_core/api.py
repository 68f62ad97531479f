"""The library's two public functions: load a classifier, and explain a text with it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sidu_core.explanation import Explanation, OptionValue
from sidu_core.models.settings import check_settings

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier

DEFAULT_SEED = 0


def load_classifier(
    name: str | os.PathLike[str],
    *,
    device: str = "auto",
    precision: str = "float32",
    reading: str = "auto",
    pooling: str = "auto",
    clean: bool = False,
    paragraphs: int | None = None,
    max_tokens: int | None = None,
    seed: int = DEFAULT_SEED,
    thresholds: Mapping[str, float] | None = None,
) -> Classifier:
    """Load a classifier: `sentiment`, `contracts`, a folder or a Hugging Face name.

    `paragraphs`, `max_tokens` and `seed` belong to the readings that leave text out.
    `thresholds` replaces those of a multi-label model, by label.
    """
    settings = check_settings(
        precision=precision,
        reading=reading,
        pooling=pooling,
        clean=clean,
        paragraphs=paragraphs,
        max_tokens=max_tokens,
        seed=seed,
    )
    from sidu_core.models.classifier import Classifier
    from sidu_core.models.loading import load

    return Classifier(load(os.fspath(name), device), settings, thresholds)


def explain(
    classifier: Classifier,
    text: str,
    method: str = "sidu-csmc",
    *,
    label: str | None = None,
    preset: str = "paper",
    options: Mapping[str, OptionValue] | None = None,
    seed: int = DEFAULT_SEED,
    progress: Callable[[float], None] | None = None,
) -> Explanation:
    """Explain one label, by default the most likely one.

    `options` override the preset's. `progress` is called with the share that is done, and can
    stop the work by raising.
    """
    from sidu_core.explaining import run_explainer

    return run_explainer(classifier, text, method, label, preset, options or {}, seed, progress)
