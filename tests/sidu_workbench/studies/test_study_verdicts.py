"""From scores to verdicts, without a model."""

import csv
import io

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.stats import binom, spearmanr
from sklearn.metrics import average_precision_score

from sidu_core.text.ranges import as_ranges, touched
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.result_tables import Figure, Table, as_csv, as_latex, as_markdown
from sidu_workbench.studies.design import Arm, Design, Sample, Scoring
from sidu_workbench.studies.json_output import method_lines
from sidu_workbench.studies.measuring import Measured, Scored, Views, Yardstick
from sidu_workbench.studies.step_results import StepResult
from sidu_workbench.studies.step_scores import PairScore, StepScore
from sidu_workbench.studies.summary import summarise
from sidu_workbench.studies.summary_tables import Tables

WORDS = as_ranges((5 * place, 5 * place + 4) for place in range(120))
ARM = Arm(
    model=ModelChoice(name="m", device="cpu"), stamp="", weights="", matches={}, thresholds={}
)
BETTER, WORSE = "better than chance", "worse than chance"


def design(*methods):
    return Design(arms=[ARM], preset="quick", methods={method: {} for method in methods})


def yardstick(rationales, text=0):
    return Yardstick(f"{text:016x}", as_ranges(rationales), Scoring(w=10), 12, 0)


def views(scores):
    return Views(*[Scored(WORDS, np.asarray(scores, dtype=float))] * 3)


def result(text, method, measured, *, correct=True, document=None, **about):
    pair = PairScore(label="L", correct=correct, values=measured.values, **about)
    precisions = () if measured.precisions is None else measured.precisions.tolist()
    score = StepScore(pairs=[pair], precisions=precisions)
    return StepResult(document or text, "doc", str(text), 120, method, score)


def corpus(random, scorers, size=12):
    for text in random.integers(2**60, size=size).tolist():
        start = 5 * int(random.integers(108))
        own = yardstick([(start, start + 59)], text)
        for method, scorer in scorers.items():
            scores = scorer(touched(WORDS, own.rationales))
            measured = own._plausibility(*[Scored(WORDS, np.asarray(scores, dtype=float))] * 2)
            yield result(text, method, measured)


def test_a_heatmap_by_hand():
    scores = np.zeros(120)
    scores[[50, 0, 1, 7]] = 4, 2, 1, -9  # the evidence is the first four words
    found = yardstick([(0, 19)]).measure(views(scores), "L").values
    gold = np.arange(120) < 4
    assert found["average_precision"] == pytest.approx(average_precision_score(gold, scores))
    assert (found["ata_rel"], found["ata_irr"]) == pytest.approx((0.75 / 4, 1 / 116))
    assert [found[x] for x in ("top1", "prox_top1", "top5", "prox_top5")] == [0, 0, 1, 1]
    assert (found["top1_chance"], found["prox_top1_chance"]) == pytest.approx((4 / 120, 6 / 120))
    # The top twelve are words 0 to 6, 8 to 11, and 50.
    assert (found["token_f1"], found["iou_f1"], found["fragments"]) == (0.5, 0.5, 3)


def test_a_flat_heatmap_is_undefined_and_no_hit():
    found = yardstick([(0, 19)]).measure(views(np.ones(120)), "L")
    assert "equal" in found.undefined
    assert (found.values["top1"], "average_precision" in found.values) == (0, False)


def test_a_text_of_one_unit_is_a_hit_as_it_is_for_the_baseline():
    found = yardstick([(0, 4)]).measure(Views(*[Scored(WORDS[:1], np.ones(1))] * 3), "L").values
    assert found["sentence_top1"] == found["sentence_top1_random"] == 1


def test_rank_agreement_is_spearmans_over_the_units_that_both_scored():
    one, other = np.random.default_rng(0).integers(9, size=(2, 120)).astype(float)
    one[3], other[[7, 8]] = np.nan, np.nan
    expected = spearmanr(one, other, nan_policy="omit").statistic
    assert Scored.of(WORDS, one).agreement(Scored.of(WORDS, other)) == pytest.approx(expected)
    assert Scored.of(WORDS, one).agreement(Scored(WORDS, np.ones(120))) is None


def test_comprehensiveness_is_held_against_random_words_pair_by_pair():
    found = [(1, "random", 0.1), (1, "ig", 0.5), (2, "random", 0.3), (2, "ig", 0.3), (3, "ig", 1)]
    results = [result(n, method, Measured({"comprehensiveness": x})) for n, method, x in found]
    [row] = summarise(design("ig"), [results]).explainers
    assert row.estimates["above_random"].mean == pytest.approx(0.2)


def test_the_papers_shuffled_baseline_nears_the_exact_chance():
    scores = views(np.arange(120))
    found = [yardstick([(0, 59)], text).measure(scores, "L").values for text in range(150)]
    for name in ("top1", "prox_top5"):
        shuffled = np.mean([values[f"{name}_random"] for values in found])
        assert shuffled == pytest.approx(found[0][f"{name}_chance"], abs=0.05)


def test_gold_used_as_scores_is_perfect():
    results = []
    for text in range(10):
        own = yardstick([(25 * text, 25 * text + 59)], text)
        measured = own.measure(views(touched(WORDS, own.rationales)), "L")
        results.append(result(text, "ig", measured))
    [row] = summarise(design("ig"), [results]).explainers
    perfect = ("ata_rel", "average_precision", "auprc", "token_f1", "iou_f1", "top1", "prox_top5")
    assert [row.estimates[name].mean for name in perfect] == pytest.approx([1] * len(perfect))
    assert (row.estimates["ata_irr"].mean, row.verdict) == (0, BETTER)
    [row] = summarise(design("ig"), [results[:9]]).explainers
    assert (row.verdict, row.p_value) == ("too few documents to say", None)


@pytest.mark.parametrize("kind", ["noise", "smooth", "by sentence"])
def test_random_scores_beat_chance_no_more_often_than_the_level_allows(kind):
    random, trials = np.random.default_rng(0), 200
    scorer = {
        "noise": lambda _: random.random(120),
        "smooth": lambda _: gaussian_filter1d(random.random(120), 8, mode="wrap"),
        "by sentence": lambda _: np.roll(np.repeat(random.random(10), 12), random.integers(12)),
    }[kind]
    rows = [
        summarise(design("ig"), [corpus(random, {"ig": scorer}, 10)]).explainers[0]
        for _ in range(trials)
    ]
    assert sum(row.verdict == BETTER for row in rows) <= binom.ppf(0.99, trials, 0.05)
    assert sum(row.verdict == WORSE for row in rows) <= binom.ppf(0.99, trials, 0.05)
    assert np.mean([row.p_value for row in rows]) == pytest.approx(0.5, abs=0.07)


def test_a_weak_signal_is_found_and_told_from_noise_after_correction():
    random = np.random.default_rng(0)
    scorers = dict.fromkeys(("lime", "shap"), lambda _: random.normal(size=120))
    scorers["ig"] = lambda gold: random.normal(size=120) + 0.6 * gold
    summary = summarise(design(*scorers), [corpus(random, scorers, 30)])
    assert [row.verdict == BETTER for row in summary.explainers] == [False, False, True]
    assert summary.explainers[2].p_value == pytest.approx(3 / 10_000)
    assert [duel.p_values["average_precision"] < 0.05 for duel in summary.duels] == [0, 1, 1]
    assert summary.duels[1].estimates["average_precision"].interval[1] < 0


def tables_for(methods, results):
    about = {"authors": [], "model_labelled": False, "notes": [], "rationale_words": 12}
    sample = Sample(revision=0, documents=2, in_scope=2, **about)
    return Tables(design(*methods), sample, summarise(design(*methods), [results]), [])


def test_a_heatmap_that_avoids_the_evidence_is_worse_than_chance_in_the_table_and_in_json():
    random = np.random.default_rng(0)
    scorers = {
        "lime": lambda _: random.normal(size=120),
        "ig": lambda gold: random.normal(size=120) - gold,
    }
    tables = tables_for(scorers, corpus(random, scorers, 30))
    noise, avoiding = method_lines(tables)
    assert noise["verdict"] == "not distinguishable from chance"
    assert avoiding["verdict"] == WORSE
    assert avoiding["p_value"] == 1
    assert avoiding["p_value_worse"] == pytest.approx(2 / 10_000)  # the least there is, twice
    table = tables.verdicts()
    row = dict(zip(table.header, table.rows[1], strict=True))
    assert row["Above chance"].interval[1] < 0
    assert (row["Verdict"], str(row["p (worse)"])) == (WORSE, "≤ 0.001")


def test_an_interval_below_chance_that_the_test_does_not_confirm_gets_a_note():
    values = {"average_precision": 0.4, "average_precision_chance": 0.41}
    measured = Measured(values, precisions=np.array([0.4, 0.1, 0.72]))
    table = tables_for(["ig"], [result(text, "ig", measured) for text in range(10)]).verdicts()
    assert table.rows[0][1] == "not distinguishable from chance"
    assert "Integrated Gradients may be worse than chance" in table.notes[-1]


def test_copies_of_one_text_are_one_observation():
    measured = yardstick([(0, 59)]).measure(views(120 - np.arange(120)), "L")
    copies = [result(0, "ig", measured, document=number) for number in range(1, 30)]
    [row] = summarise(design("ig"), [copies]).explainers
    assert (row.pairs, row.documents, row.verdict) == (29, 1, "too few documents to say")


def test_matches_count_correct_pairs_only_and_odd_top_tokens_are_flagged():
    hit = yardstick([(0, 59)]).measure(views(120 - np.arange(120)), "L")
    tokens = [(",", "punctuation"), ("5", "number"), ("ur", "piece"), (",", "punctuation")]
    results = [
        result(1, "ig", hit, top_tokens=[*tokens, ("law", "word")]),
        result(2, "ig", hit, correct=False),
    ]
    tables = tables_for(["ig"], results)
    own, _, exact = tables.matches().rows
    assert own == ["Integrated Gradients", 1, 1, 1, 1, 1, 0]
    assert exact[2].value == pytest.approx(0.1)
    assert tables.ata().rows[0][1] == 2
    assert tables.by_label().rows[0][1:4] == ["L", 2, Figure(1.0)]
    assert [str(row[1]) for row in tables.match_rates().rows] == ["1.00", "0.10"]
    commonest, warning = tables.top_tokens().rows[0][-2:]
    assert (commonest[0], warning) == (",", "80% are punctuation, numbers, word pieces")


def test_exports_keep_users_text_as_text():
    rows = [["=1+1", Figure(-0.5, 2, (-0.75, -0.25))], ["[a|b_$x$]\n<i>\\", Figure(None)]]
    table = Table("T", ["Label", "Mean"], rows, caveats=["50% model-labelled."])
    assert list(csv.reader(io.StringIO(as_csv(table)))) == [
        ["Label", "Mean", "Mean low", "Mean high", "Notes"],
        ["'=1+1", "-0.5", "-0.75", "-0.25", "50% model-labelled."],
        ["[a|b_$x$]\n<i>\\", "", "", "", "50% model-labelled."],
    ]
    assert as_markdown(table).splitlines()[3:] == [
        "|---|--:|",
        "| =1+1 | -0.50 (-0.75 to -0.25) |",
        r"| \[a\|b\_\$x\$\] \<i\>\\ | – |",
        "",
        "50% model-labelled.",
    ]
    latex = as_latex(table)
    assert r"{[}a\textbar{}b\_\$x\$] \textless{}i\textgreater{}\textbackslash{} & -- \\" in latex
    assert r"\caption{T. 50\% model-labelled.}" in latex
