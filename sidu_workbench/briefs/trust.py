"""How far a model's top passages could be trusted in this project's latest study of it."""

from annotations.store import Store
from sidu_core.corpus.inference import FEWEST_DOCUMENTS
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Prediction
from sidu_workbench.amounts import count
from sidu_workbench.briefs.content import NO_STUDY
from sidu_workbench.studies.design import list_studies
from sidu_workbench.studies.recent import recent_tables
from sidu_workbench.studies.tables import count_of

_METRIC = "sentence_prox_top1"


def trust_lines(store: Store, project_id: int, prediction: Prediction) -> list[str]:
    """Only a study of these weights, read as a brief reads, says anything about this brief."""
    for study in list_studies(store, project_id):
        arms = [
            index
            for index, arm in enumerate(study.design.arms)
            if arm.weights == prediction.weights and arm.reading == "auto"
        ]
        if not arms or PASSAGE.name not in study.design.methods:
            continue
        tables, _ = recent_tables(store, study)
        row = next(x for x in tables.summary.rows if (x.arm, x.method) == (arms[0], PASSAGE.name))
        if _METRIC not in row.estimates:
            continue
        whose = "model-labelled" if study.sample.model_labelled else "expert"
        chance, documents = (
            row.estimates[f"{_METRIC}_chance"].total,
            row.estimates[_METRIC].documents,
        )
        line = (
            f"The top passage was near {whose} evidence in {count_of(row, _METRIC):,} of "
            f"{count(row.correct_pairs, 'case')}; chance is {chance:,.{int(chance < 10)}f}."
        )
        about = (
            f"From study {study.id}, of {count(documents, 'document')}. Near is within "
            f"{study.design.scoring.w} characters. A case is a label that the model got right, "
            f"which it did for {row.correct_pairs:,} of the {row.pairs:,} that had evidence."
        )
        too_few = ["That is too few documents to rely on."] * (documents < FEWEST_DOCUMENTS)
        return [line, about, *too_few, *tables.caveats]
    return [NO_STUDY.replace("has been run,", "has been run in this project,")]
