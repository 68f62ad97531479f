"""Learn the word features of a passage classifier's head, beside its dense weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sidu_core.text.terms import BUCKETS, rarity_of, term_lengths

# Plain gradient steps: Adam would give a term that occurs once as large a step as a common one.
_LEARNING_RATE = 20.0
_KEPT_PER_LABEL = 5000  # the largest weights; the rest would only fill the folder


class DocumentTerms(NamedTuple):
    buckets: NDArray[np.int32]  # those that the document uses
    values: csr_array  # (sentences, those buckets)


class TermWeights:
    def __init__(self, training_counts: Sequence[csr_array], label_count: int) -> None:
        uses = sum(np.bincount(counts.indices, minlength=BUCKETS) for counts in training_counts)
        self.rarity = rarity_of(np.asarray(uses), sum(x.shape[0] for x in training_counts))
        self._weights = np.zeros((BUCKETS, label_count), np.float32)

    def of_document(self, counts: csr_array) -> DocumentTerms:
        buckets, columns = np.unique(counts.indices, return_inverse=True)
        lengths = np.repeat(term_lengths(counts, self.rarity), np.diff(counts.indptr))
        values = counts.data * self.rarity[counts.indices] / lengths
        parts = (values, columns.astype(np.int32), counts.indptr)
        return DocumentTerms(buckets, csr_array(parts, shape=(counts.shape[0], len(buckets))))

    def logits(self, terms: DocumentTerms) -> NDArray[np.float32]:
        found: NDArray[np.float32] = terms.values @ self._weights[terms.buckets]
        return found

    def step(self, terms: DocumentTerms, gradient: NDArray[np.float32], share_left: float) -> None:
        """`gradient` is the loss's, with respect to the document's logits."""
        self._weights[terms.buckets] -= _LEARNING_RATE * share_left * (terms.values.T @ gradient)

    def prune(self) -> csr_array:
        """Keeps, and gives, the weights that are saved: (labels, buckets), in half precision."""
        sizes = np.abs(self._weights)
        least = np.partition(sizes, -_KEPT_PER_LABEL, axis=0)[-_KEPT_PER_LABEL]
        self._weights = (self._weights * (sizes >= least)).astype(np.float16).astype(np.float32)
        return csr_array(self._weights.T)
