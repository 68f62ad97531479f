"""Calibrate a trained passage classifier on its validation documents, by Platt's method."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sidu_core.models.card import Calibration
from sidu_core.text.ranges import Flags, Floats, Indices

_FEWEST_DOCUMENTS = 20
_UNCHANGED = np.array([1.0, 0.0, 0.0])
_PRIOR_SPREAD = 0.5


def fit_calibration(
    pooled: Floats, sizes: Indices, truth: Flags, *, multi_label: bool
) -> Calibration:
    """One for all labels, since a validation split is too small for one each.

    `pooled` and `truth` are (documents, labels), and `sizes` counts each document's sentences.
    """
    if len(truth) < _FEWEST_DOCUMENTS:
        return Calibration()
    usual = float(np.log(sizes).mean())
    lengths = np.log(sizes)[:, None] - usual

    def loss(line: Floats) -> float:
        logits = line[0] * pooled + line[1] + line[2] * lengths
        if multi_label:
            misfit = np.logaddexp(0, logits) - truth * logits
        else:
            misfit = -log_softmax(logits, axis=1) * truth
        return float(misfit.sum() + (((line - _UNCHANGED) / _PRIOR_SPREAD) ** 2).sum() / 2)

    bounds = [(0.05, None), (None, None), (None, None)]
    slope, offset, length = minimize(loss, _UNCHANGED, bounds=bounds).x
    return Calibration(slope=slope, offset=offset - length * usual, length=length, is_measured=True)
