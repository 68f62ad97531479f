"""Passage evidence: which sentences and clauses, in the model's own view, support a label?

The classification head is applied to every token's state, once in its window and once with its
sentence read alone. A passage is as strong as its strongest token, weighted by the attention that
it gets. The constants were chosen on the validation reviews of ERASER Movies.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sidu_core.explainers.contract import Attribution, Explainer, Options
from sidu_core.text.ranges import Floats, Indices

if TYPE_CHECKING:
    from sidu_core.models.reading import ReadDocument
    from sidu_core.models.scorer import Scorer
    from sidu_core.models.window_cache import Inspection

_WEIGHT_IN_WINDOW = 0.25  # the rest is the sentence read alone
_CLEAR_LOG_ODDS = 3.0  # with average attention, such a token doubles its own odds
_SHORTEST_CLAUSE = 4  # in tokens
_CLAUSE_END = re.compile(r"[,;:](?!\d)")
_SECONDS_PER_PREVIEW = 3.0


def clause_starts(document: ReadDocument, sentence_edges: Indices) -> Indices:
    """The first token of each sentence, and of each part after a comma, semicolon or colon."""
    marks = [match.end() for match in _CLAUSE_END.finditer(document.text)]
    after_marks = np.flatnonzero(np.isin(document.tokens.ranges[:, 1], marks)) + 1
    after_marks = after_marks[after_marks < sentence_edges[-1]]
    owners = np.searchsorted(sentence_edges, after_marks, side="right")
    cuts = [0]
    for cut, start, stop in zip(
        after_marks, sentence_edges[owners - 1], sentence_edges[owners], strict=True
    ):
        if min(cut - max(start, cuts[-1]), stop - cut) >= _SHORTEST_CLAUSE:
            cuts.append(cut)
    return np.union1d(sentence_edges[:-1], cuts)


def evidence(log_odds: Floats, attention: Floats, sentences: Indices, clauses: Indices) -> Floats:
    """A score per token, given where the sentences and the clauses start."""

    def strength(starts: Indices) -> Floats:
        lengths = np.diff(starts, append=len(log_odds))
        looked_at = np.add.reduceat(attention, starts) / lengths
        return np.repeat(np.maximum.reduceat(log_odds, starts) + np.log(looked_at), lengths)

    own = np.log1p(attention * np.logaddexp(0, log_odds) / _CLEAR_LOG_ODDS)
    # This keeps the order, and leaves text that merely does not object to the label pale.
    scores: Floats = np.logaddexp(0, (strength(sentences) + strength(clauses)) / 2 + own) ** 2
    return scores


def _rounds(scorer: Scorer) -> Iterator[Sequence[slice]]:
    """All sentences at once, which batches best, unless someone is watching them come in."""
    passages = scorer.document.passages
    seconds = scorer.seconds_per_pass if scorer.progress.is_watched else 0
    size = -(-len(passages) // max(1, round(seconds / _SECONDS_PER_PREVIEW)))
    return (passages[start : start + size] for start in range(0, len(passages), size))


def _run(scorer: Scorer, label: int, _options: Options, _seed: int) -> Attribution:
    import torch

    def token_log_odds(inspections: Sequence[Inspection]) -> Floats:
        logits = np.concatenate([seen.token_logits for seen in inspections])
        return scorer.head.log_odds(torch.from_numpy(logits), label).double().numpy()

    document = scorer.document
    edges = document.features("sentence").edges
    clauses = clause_starts(document, edges)
    log_odds = token_log_odds(scorer.unmasked)
    attention = np.concatenate([seen.attention for seen in scorer.unmasked], dtype=np.float64)
    scorer.expect(1)
    for passages in _rounds(scorer):
        tokens = slice(passages[0].start, passages[-1].stop)
        if scorer.progress.is_watched:
            done = (
                f"{tokens.start / len(log_odds):.0%} of the text is final, the rest a first look."
            )
            early = evidence(log_odds, attention, edges[:-1], clauses)
            scorer.progress.show(document.tokens.ranges, early, done)
        alone = token_log_odds(scorer.alone(passages))
        log_odds[tokens] = _WEIGHT_IN_WINDOW * log_odds[tokens] + (1 - _WEIGHT_IN_WINDOW) * alone

    scores = evidence(log_odds, attention, edges[:-1], clauses)
    warnings = []
    if not scorer.has_token_head:
        warnings.append("This model's head cannot score single tokens, so sentences are flat.")
    if log_odds.max() <= 0:
        warnings.append("No passage supports this label. The map shows those that come closest.")
    return Attribution(document.tokens.ranges, scores, tuple(warnings))


PASSAGE = Explainer(
    name="passage",
    title="Passage evidence",
    summary="Lets the model read each sentence on its own, and highlights the passages "
    "that speak most clearly for the label.",
    caveat="It shows what supports the label, which need not be what the model relied on.",
    covers_all_labels=True,
    finds_sentences=True,
    version=2,
    options=Options,
    quick={},
    signed=False,
    additive=False,
    passes=lambda _options, _prediction: 1.1,
    run=_run,
)
