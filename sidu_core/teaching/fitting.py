"""Fit a change to a label's start by logistic regression, under a Gaussian prior."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from sidu_core.teaching.pool import Pool, Weights
from sidu_core.text.ranges import Floats, Indices

DENSE_VARIANCE, TERM_VARIANCE, BIAS_VARIANCE = 30.0, 45.0, 25.0
_TOLERANCE = 0.02  # of the gradient


@dataclass(frozen=True)
class Examples:
    passages: Indices
    targets: Floats  # 1 for a yes, 0 for a no, and between them for a hint
    weights: Floats

    @classmethod
    def of(cls, passages: Indices, targets: float | Floats, weight: float) -> "Examples":
        ones = np.ones(len(passages))
        return cls(np.asarray(passages, np.int64), ones * targets, ones * weight)

    def __add__(self, other: "Examples") -> "Examples":
        """Where both have a passage, this one's says what it is."""
        is_new = ~np.isin(other.passages, self.passages)
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Examples(*(np.append(own, more[is_new]) for own, more in pairs))


def fit(pool: Pool, start: Weights, examples: Examples, freedom: float = 1.0) -> Weights:
    """`freedom` scales the prior's variance. The time grows linearly with the examples."""
    rows = pool.rows(examples.passages)
    layers = pool.centre[:-1].reshape(3, -1)
    # Each layer's vectors have length 1, so the length of their mean tells their spread.
    spreads = np.sqrt(3 * (1 - (layers**2).sum(axis=1)).clip(min=1e-3))
    scale = np.sqrt(freedom * DENSE_VARIANCE) / np.append(np.repeat(spreads, layers.shape[1]), 1)
    scale = np.append(scale, np.sqrt(BIAS_VARIANCE)).astype(np.float32)
    dense = np.pad(rows.dense - pool.centre, ((0, 0), (0, 1)), constant_values=1) * scale
    term_scale = np.float32(np.sqrt(freedom * TERM_VARIANCE))
    is_used = np.bincount(rows.terms.indices, minlength=len(start.terms)) > 0
    columns = (np.cumsum(is_used, dtype=np.int32) - 1)[rows.terms.indices]
    parts = (term_scale * rows.terms.data, columns, rows.terms.indptr.astype(np.int32))
    terms = csr_array(parts, shape=(len(dense), int(is_used.sum())))

    change = _solve(dense, terms, rows.logits(start), examples).astype(np.float32)
    dense_change = change[: len(scale)] * scale
    all_terms = start.terms.copy()
    all_terms[is_used] += term_scale * change[len(scale) :]
    bias = start.bias + float(dense_change[-1] - dense_change[:-1] @ pool.centre)
    return Weights(start.dense + dense_change[:-1], all_terms, bias)


def _solve(dense: Floats, terms: csr_array, offsets: Floats, examples: Examples) -> Floats:
    width, transposed = dense.shape[1], terms.T
    curvature = np.zeros(len(offsets))
    curved_at = np.zeros(0)

    def forward(change: Floats) -> Floats:
        single = change.astype(np.float32)
        logits: Floats = dense @ single[:width] + terms @ single[width:]
        return logits

    def backward(by_example: Floats) -> Floats:
        single = by_example.astype(np.float32)
        return np.concatenate([single @ dense, transposed @ single])

    def loss(change: Floats) -> tuple[float, Floats]:
        logits = offsets + forward(change)
        misfit = examples.weights @ (np.logaddexp(0, logits) - examples.targets * logits)
        errors = examples.weights * (expit(logits) - examples.targets)
        return float(misfit + change @ change / 2), backward(errors) + change

    def hessian_times(change: Floats, direction: Floats) -> Floats:
        nonlocal curvature, curved_at
        if not np.array_equal(change, curved_at):
            chances = expit(offsets + forward(change))
            curvature, curved_at = examples.weights * chances * (1 - chances), change
        return backward(curvature * forward(direction)) + direction

    first, options = np.zeros(width + terms.shape[1]), {"gtol": _TOLERANCE}
    found = minimize(
        loss, first, jac=True, hessp=hessian_times, method="trust-ncg", options=options
    )
    change: Floats = found.x
    return change
