"""The two public functions."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sidu_core.errors import SiduError
from sidu_core.explainers import find_explainer
from sidu_core.explanation import Explanation, OptionValue
from sidu_core.text.freezing import freeze
from sidu_core.text.segments import SPLITTER_VERSION

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier

DEFAULT_SEED = 0
MAX_SEED = 2**32 - 1


def load_classifier(
    name: str | os.PathLike[str], *, device: str = "auto", reading: str = "auto"
) -> Classifier:
    """Load a sequence classifier: `sentiment`, a folder or a Hugging Face name."""
    from sidu_core.models.loading import load

    return load(os.fspath(name), device=device, reading=reading)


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
    from sidu_core.models.classifier import open_scorer

    started = time.perf_counter()
    explainer = find_explainer(method)
    chosen = explainer.choose_options(preset, options or {})
    if not 0 <= seed <= MAX_SEED:
        raise SiduError(f"the seed must lie between 0 and {MAX_SEED}")
    text = freeze(text)
    prediction = classifier.predict(text, progress=progress and (lambda _: progress(0.0)))
    label = prediction.most_likely if label is None else prediction.find_label(label)
    scorer = open_scorer(classifier, text, progress)
    result = explainer.run(scorer, classifier.labels.index(label), chosen, seed)
    return Explanation(
        text=text,
        prediction=prediction,
        method=explainer.name,
        label=label,
        options=chosen.model_dump(),
        seed=seed,
        method_version=explainer.version,
        splitter_version=SPLITTER_VERSION,
        seconds=time.perf_counter() - started,
        additive=explainer.additive,
        ranges=result.ranges,
        scores=result.scores,
        token_ranges=scorer.document.tokens.ranges,
        diagnostics=result.diagnostics,
        warnings=result.warnings,
    )
