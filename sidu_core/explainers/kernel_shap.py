"""Kernel SHAP, through Captum."""

from __future__ import annotations

from typing import TYPE_CHECKING
from warnings import catch_warnings, filterwarnings

import numpy as np
from pydantic import Field

from sidu_core.explainers.interface import Attribution, Explainer
from sidu_core.explainers.removal import FeatureOptions, choose_features, refine, sample_warnings

if TYPE_CHECKING:
    from sidu_core.models.scorer import Scorer

_MASKS_AT_ONCE = 256


class KernelShapOptions(FeatureOptions):
    samples: int = Field(
        default=50,
        ge=3,
        le=100_000,
        title="Samples",
        description="How many random versions of the text the model is run on.",
    )


def _run(scorer: Scorer, label: int, options: KernelShapOptions, seed: int) -> Attribution:
    import torch
    from captum.attr import KernelShap

    features, warnings = choose_features(scorer, options)

    def log_odds(masks: torch.Tensor) -> torch.Tensor:
        kept = masks.bool().numpy()
        return torch.from_numpy(scorer.log_odds(kept, label, options.masking, features))

    def attempt(samples: int) -> Attribution:
        if len(features) == 1:
            return Attribution(features.ranges, log_odds(torch.tensor([[0], [1]])).diff().numpy())
        with torch.random.fork_rng(devices=[]), catch_warnings():
            filterwarnings("ignore", "Attempting to construct interpretable model")  # said below
            torch.default_generator.manual_seed(seed)
            values = KernelShap(log_odds).attribute(
                torch.ones(1, len(features)),
                baselines=0,
                n_samples=samples,
                perturbations_per_eval=_MASKS_AT_ONCE,
                return_input_shape=False,
            )
        scores = values.flatten().numpy().astype(np.float64)
        return Attribution(features.ranges, scores, warnings + sample_warnings(samples, features))

    return refine(scorer, options.samples, "samples", attempt)


KERNEL_SHAP = Explainer(
    name="kernel-shap",
    title="Kernel SHAP",
    summary="Estimates each part's fair share of the decision from random versions of the text.",
    version=1,
    options=KernelShapOptions,
    quick={"unit": "sentence"},
    signed=True,
    additive=True,
    passes=lambda options, _: options.samples * options.cost_of_mask(0.5),
    shares_masks=True,
    run=_run,
)
