"""LIME, through lime's `LimeBase`.

`LimeTextExplainer` would score ten words, skip punctuation and hand back strings. Its sampling
and its kernel are kept here, over masks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from sidu_core.explainers.interface import Attribution, Explainer
from sidu_core.explainers.removal import FeatureOptions, choose_features, refine, sample_warnings
from sidu_core.text.ranges import Flags, Floats

if TYPE_CHECKING:
    from sidu_core.models.scorer import Scorer


class LimeOptions(FeatureOptions):
    samples: int = Field(
        default=1000,
        ge=2,
        le=100_000,
        title="Samples",
        description="How many random versions of the text the model is run on.",
    )
    kernel_width: float = Field(
        default=25.0,
        ge=1,
        le=1000,
        title="Kernel width",
        description="Smaller values give less weight to versions with much text removed.",
    )


def _sample_masks(samples: int, count: int, random: np.random.RandomState) -> Flags:
    """The whole text first, then versions that each lack between one and all features."""
    masks = np.ones((samples, count), dtype=bool)
    for mask, removed in zip(masks[1:], random.randint(1, count + 1, samples - 1), strict=True):
        mask[random.choice(count, removed, replace=False)] = False
    return masks


def _run(scorer: Scorer, label: int, options: LimeOptions, seed: int) -> Attribution:
    from lime.lime_base import LimeBase

    features, warnings = choose_features(scorer, options)
    masks = _sample_masks(options.samples, len(features), np.random.RandomState(seed))
    distances = 100 * (1 - np.sqrt(masks.mean(axis=1)))  # cosine distance to the whole text

    def kernel(distance: Floats) -> Floats:
        return np.sqrt(np.exp(-(distance**2) / options.kernel_width**2))

    def attempt(samples: int) -> Attribution:
        some = masks[:samples]
        probabilities = scorer.probabilities(some, label, options.masking, features)[:, None]
        _, weights, fit, _ = LimeBase(kernel, random_state=seed).explain_instance_with_data(
            some.astype(np.float64), probabilities, distances[:samples], 0, len(features), "none"
        )
        scores = np.array([weight for _, weight in sorted(weights)])
        said = warnings + sample_warnings(samples, features)
        return Attribution(features.ranges, scores, said, {"surrogate_r2": float(fit)})

    return refine(scorer, options.samples, "samples", attempt)


LIME = Explainer(
    name="lime",
    title="LIME",
    summary="Removes random parts of the text many times and fits a simple model "
    "to how the probability moves.",
    version=1,
    options=LimeOptions,
    quick={"samples": 100, "unit": "sentence"},
    signed=True,
    additive=True,
    passes=lambda options, _: options.samples * options.cost_of_mask(0.5),
    shares_masks=True,
    run=_run,
)
