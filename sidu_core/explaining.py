"""Run an explainer, and record what it found with all that produced it."""

from collections.abc import Callable, Mapping

from sidu_core.errors import SiduError
from sidu_core.explainers import find_explainer
from sidu_core.explainers.interface import Attribution
from sidu_core.explanation import Explanation, OptionValue
from sidu_core.models.classifier import Classifier, open_scorer, predict_with
from sidu_core.models.progress import Progress, Report
from sidu_core.models.scorer import HALF_TOLERANCE
from sidu_core.models.settings import MAX_SEED
from sidu_core.text.freezing import freeze
from sidu_core.text.ranges import Floats, Ranges
from sidu_core.text.segments import SPLITTER_VERSION


def run_explainer(
    classifier: Classifier,
    text: str,
    method: str,
    label: str | None,
    preset: str,
    options: Mapping[str, OptionValue],
    seed: int,
    report: Report | None = None,
    preview: Callable[[Explanation], None] | None = None,
) -> Explanation:
    """`preview` is given unfinished explanations, whose one warning says what they show."""
    explainer = find_explainer(method)
    chosen = explainer.choose_options(preset, options)
    if not 0 <= seed <= MAX_SEED:
        raise SiduError(f"the seed must lie between 0 and {MAX_SEED}")

    def show(ranges: Ranges, scores: Floats, note: str) -> None:
        assert preview
        preview(record(Attribution(ranges, scores.copy(), (note,))))

    progress = Progress(report, show if preview else None)
    scorer = open_scorer(classifier, freeze(text), progress)
    prediction = predict_with(classifier, scorer)
    explained = prediction.most_likely if label is None else prediction.find_label(label)

    def record(result: Attribution, *warnings: str) -> Explanation:
        return Explanation(
            text=scorer.document.text,
            prediction=prediction,
            method=explainer.name,
            label=explained,
            options=chosen.model_dump(),
            seed=seed,
            method_version=explainer.version,
            splitter_version=SPLITTER_VERSION,
            seconds=progress.seconds,
            additive=explainer.additive,
            ranges=result.ranges,
            scores=result.scores,
            token_ranges=scorer.document.every_token,
            diagnostics=result.diagnostics,
            warnings=result.warnings + warnings,
        )

    result = explainer.run(scorer, classifier.labels.index(explained), chosen, seed)
    if scorer.half_error is None or scorer.is_half:
        return record(result)
    return record(
        result,
        f"Half precision moved this model's log-odds by {scorer.half_error:.2g}, more than "
        f"{HALF_TOLERANCE}, so full precision was used.",
    )
