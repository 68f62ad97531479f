"""Read and write a passage classifier's head, `head.safetensors`. Loads no torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from sidu_core.errors import SiduError
from sidu_core.models.card import HEAD_FILE
from sidu_core.text.terms import BUCKETS


@dataclass(frozen=True)
class HeadWeights:
    """A head of format 1 has no word features, and so neither of the last two."""

    weight: NDArray[np.float32]  # (labels, the encoder's features)
    bias: NDArray[np.float32]
    term_weight: csr_array | None = None  # (labels, buckets)
    rarity: NDArray[np.float32] | None = None


def write_head(head: HeadWeights, folder: Path) -> None:
    assert head.term_weight is not None
    assert head.rarity is not None
    arrays = {
        "weight": head.weight.astype(np.float32),
        "bias": head.bias.astype(np.float32),
        "term_weights": head.term_weight.data.astype(np.float16),
        "term_buckets": head.term_weight.indices.astype(np.int32),
        "term_starts": head.term_weight.indptr.astype(np.int32),
        "rarity": head.rarity.astype(np.float16),
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise SiduError("training gave no numbers; the model may not suit as an encoder")
    save_file({name: np.ascontiguousarray(x) for name, x in arrays.items()}, folder / HEAD_FILE)


def read_head(folder: Path) -> HeadWeights:
    arrays = load_file(folder / HEAD_FILE)
    weight, bias = arrays["weight"], arrays["bias"]
    if "rarity" not in arrays:
        return HeadWeights(weight, bias)
    parts = (
        arrays["term_weights"].astype(np.float32),
        arrays["term_buckets"],
        arrays["term_starts"],
    )
    term_weight = csr_array(parts, shape=(len(bias), BUCKETS))
    term_weight.check_format()  # a damaged file's buckets would else be read out of bounds
    return HeadWeights(
        weight, bias, term_weight, arrays["rarity"].astype(np.float32).reshape(BUCKETS)
    )
