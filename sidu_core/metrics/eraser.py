"""ERASER's measures of agreement with rationales (DeYoung et al. 2020)."""

import numpy as np

from sidu_core.text.ranges import Flags, Floats, Ranges, merge_overlapping, overlap_bounds, runs

_LEAST_IOU = 0.5


def auprc(scores: Floats, gold: Flags) -> float:
    """The trapezoid area under the precision-recall curve, which starts at a precision of 1."""
    _, level, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    found = np.cumsum(np.bincount(level, weights=gold))
    precision, recall = found / np.cumsum(sizes), found / found[-1]
    return float(np.trapezoid(np.append(1.0, precision), np.append(0.0, recall)))


def token_f1(chosen: Flags, gold: Flags) -> float:
    return float(2 * (chosen & gold).sum() / (chosen.sum() + gold.sum()))


def iou_f1(units: Ranges, chosen: Flags, rationales: Ranges) -> float:
    """A run of chosen units is a hit if it shares half of its union with one rationale.

    Rationales that share a unit count as one, so that annotators who agree are not counted twice.
    """
    first, stop = overlap_bounds(rationales[np.argsort(rationales[:, 0])], units)
    gold, _ = merge_overlapping(np.column_stack([first, stop])[stop > first])
    picked = fragments(chosen)
    hits = int(share_half(picked, gold).any(axis=1).sum())
    return 2 * hits / (len(picked) + len(gold))


def fragments(chosen: Flags) -> Ranges:
    """The unbroken runs of chosen units, as ranges of their places."""
    places = np.arange(len(chosen))
    return runs(np.column_stack([places, places + 1]), chosen)


def share_half(own: Ranges, other: Ranges) -> Flags:
    """For each pair, whether the two have half of their union in common."""
    starts, ends = own[:, :1], own[:, 1:]
    shared = np.minimum(ends, other[:, 1]) - np.maximum(starts, other[:, 0])
    united = np.maximum(ends, other[:, 1]) - np.minimum(starts, other[:, 0])
    matches: Flags = shared >= _LEAST_IOU * united
    return matches
