"""Split documents 80/10/10 for training, validation and testing, unless they have a split."""

from collections.abc import Sequence

import numpy as np

from sidu_core.models.card import Split
from sidu_core.text.ranges import Flags, Indices

_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_HELD_OUT = 0.1
_WORDS = {"val": "validation", "test": "test"}


def own_split(name: str | None) -> Split | None:
    return _NAMES.get((name or "").casefold())


def assign_splits(given: Sequence[str | None], truth: Flags, seed: int) -> tuple[list[Split], str]:
    """Each document's split, and how it came about. What the data lacks is drawn from the rest."""
    own = [own_split(name) for name in given]
    is_set_aside = not {None, "train"} & set(own)  # as with a validation file alone
    if is_set_aside:
        own = [None] * len(own)
    held_out: tuple[Split, ...] = ("val", "test")
    lacking = [split for split in held_out if split not in own]
    splits: list[Split] = [split or "train" for split in own]
    pool = np.flatnonzero([split == "train" for split in splits])
    size = min(max(1, round(_HELD_OUT * len(pool))), len(pool) // 3)
    targets: list[Split] = ["train", *lacking]
    sizes = [len(pool) - size * len(lacking), *[size] * len(lacking)]
    for index, part in zip(pool, stratify(truth[pool], sizes, seed), strict=True):
        splits[index] = targets[part]
    if len(lacking) == 2:
        aside = (
            ", in place of the data's own, which leaves nothing to train on" if is_set_aside else ""
        )
        return splits, f"80/10/10, stratified, with seed {seed}{aside}"
    how = "the data's own"
    if unplaced := own.count(None):
        how += f", in which the {unplaced:,} documents without one count as training data"
    for split in lacking:
        how += (
            f"; a tenth of the training data, stratified with seed {seed}, is for {_WORDS[split]}"
        )
    return splits, how


def stratify(truth: Flags, sizes: Sequence[int], seed: int) -> Indices:
    """A part for each row, by iterative stratification (Sechidis et al. 2011).

    The rarest label is dealt out first, each row to the part that lacks it most.
    """
    room = np.array(sizes)
    wanted = np.outer(room / max(room.sum(), 1), truth.sum(axis=0))
    parts = np.zeros(len(truth), dtype=np.int64)
    waiting = np.random.default_rng(seed).permutation(len(truth))
    while len(waiting):
        counts = truth[waiting].sum(axis=0)
        rarest = int(np.where(counts > 0, counts, np.inf).argmin())
        is_dealt = truth[waiting, rarest] | (counts[rarest] == 0)
        for row in waiting[is_dealt]:
            parts[row] = part = np.lexsort((room, wanted[:, rarest], room > 0))[-1]
            room[part] -= 1
            wanted[part] -= truth[row]
        waiting = waiting[~is_dealt]
    return parts
