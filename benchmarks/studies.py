"""How long does scoring stored explanations again take, and does memory grow with their number?

    python -m benchmarks.studies [--documents 2000]

The documents have 800 words and eight rationales, like a film review. A tiny model explains them,
since scoring does not depend on where scores came from. Each size is scored in a new process.
"""

import argparse
import random
import resource
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from annotations.projects.projects import find_project
from annotations.runs import study_rows
from annotations.spans.gold import GoldChoice, Scope
from annotations.store import Store
from benchmarks.texts import long_text
from sidu_core.models.settings import Settings
from sidu_core.text.segments import sentences
from sidu_workbench.studies.design import Design, Scoring, find_study
from sidu_workbench.studies.local_runner import LocalRunner
from sidu_workbench.studies.planning import create_study, score_again
from sidu_workbench.studies.steps import score_stored
from sidu_workbench.studies.summary_tables import tables_of


def reviews(count: int) -> list[dict]:
    source, chooser = long_text(20_000), random.Random(0)
    pool, lines = [source[start:end] for start, end in sentences(source)], []
    for number in range(count):
        chosen: list[str] = []
        while sum(len(sentence.split()) for sentence in chosen) < 800:
            chosen.append(chooser.choice(pool))
        text = " ".join(chosen)
        places = [(text.index(quote), len(quote)) for quote in chooser.sample(chosen, 8)]
        spans = [{"start": at, "end": at + length, "label": "POS"} for at, length in places]
        lines.append({"name": str(number), "text": text, "labels": ["POS"], "spans": spans})
    return lines


def explain(folder: Path, sizes: list[int]) -> list[int]:
    from tests.stored import import_lines
    from tests.tiny_models import save_tiny_model

    store = Store(folder)
    import_lines(store, *reviews(max(sizes)))
    project = find_project(store, "P")
    model = save_tiny_model(folder / "tiny", "roberta", max_position_embeddings=514)
    runner = LocalRunner(store, project)
    arm, _ = runner.arm(str(model), Settings(), "cpu", Scope())
    design = Design(arms=[arm], preset="quick", methods={"sidu-csmc": {"masks": 2}})
    studies = [
        create_study(store, project, design.model_copy(update={"limit": size}), "command")
        for size in sizes
    ]
    for _ in runner.run_steps(studies[-1], lambda _share: None):
        pass
    return [study.id for study in studies]


def score(folder: Path, study_id: int, traced: bool) -> tuple[float, float]:
    """From the click to the tables: seconds, and the peak in MB of the process or of Python."""
    store = Store(folder)
    project, earlier = find_project(store, "P"), find_study(store, study_id)
    if traced:
        tracemalloc.start()
    started = time.perf_counter()
    study = score_again(store, project, earlier, Scoring(gold=GoldChoice(rule="majority")))
    score_stored(store, study, lambda _share: None)
    tables = tables_of(store, study)
    tables.every({})
    seconds = time.perf_counter() - started
    assert study_rows.tally(store, study.id).complete == study.step_count
    assert tables.summary.explainers[0].pairs == earlier.sample.documents
    process = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return seconds, tracemalloc.get_traced_memory()[1] / 1e6 if traced else process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--documents", type=int, default=2000)
    most = parser.parse_args().documents
    sizes = [most // 4, most]
    print(
        "| Explanations | Seconds | Peak of the process | Peak of its Python objects and arrays |"
    )
    print("|---|---|---|---|")
    with TemporaryDirectory() as name, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        studies = pool.submit(explain, Path(name), sizes).result()
        for size, study_id in zip(sizes, studies, strict=True):
            seconds, process = pool.submit(score, Path(name), study_id, False).result()
            own = pool.submit(score, Path(name), study_id, True).result()[1]
            print(f"| {size:,} | {seconds:.1f} | {process:.0f} MB | {own:.1f} MB |", flush=True)


if __name__ == "__main__":
    main()
