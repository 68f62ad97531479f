"""The committed results as Markdown, with each paper's own figures beside them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.papers.ledger import Ledger
from sidu_workbench.result_tables import Figure, Table
from sidu_workbench.studies.summary_tables import Tables

_TITLES = {"bert": "BERT", "roberta": "RoBERTa"}
# Parola et al., Tables I and IV, and Beckh et al., Table 4.
_TABLE_I = {"bert": "92.5, 92.5, 92.5", "roberta": "91.5, 91.5, 91.5"}
_TABLE_IV = {
    "bert": ("0.821, 0.814", "0.735, 0.341", "0.583, 0.030", "0.312, 0.011", ""),
    "roberta": ("0.892, 0.899", "0.802, 0.456", "0.678, 0.042", "0.356, 0.009", ""),
}
_TABLE_4 = {
    "Integrated Gradients": "0, 1, 0, 8",
    "Kernel SHAP": "0, 0, 5, 8",
    "Random": "0, 2, 2, 10",
}


def report(finished: Mapping[str, Mapping[str, Ledger]]) -> Iterator[Table]:
    fine_tuned = {name: own for name, own in finished.items() if name in _TITLES}
    if fine_tuned:
        yield _table_i({name: own["classes"] for name, own in fine_tuned.items()})
        by_model = {name: own["heatmaps"].tables() for name, own in fine_tuned.items()}
        yield _table_iv(by_model)
        yield _stacked({_TITLES[name]: tables.verdicts() for name, tables in by_model.items()})
    for name in (name for name in finished if name not in _TITLES):
        tables = finished[name]["heatmaps"].tables()
        if name == "sentiment":
            chosen = [tables.verdicts(), tables.ata(), tables.eraser(), tables.runtime()]
        else:
            chosen = [_table_4(tables), tables.match_rates(), tables.verdicts(), tables.runtime()]
        yield from (replace(table, title=f"{name}: {table.title}") for table in chosen)


def _table_i(ledgers: Mapping[str, Ledger]) -> Table:
    rows = []
    for name, ledger in ledgers.items():
        truth = [document["truth"] for document in ledger.documents]
        for reading in ledger.documents[0]["predicted"]:
            predicted = [document["predicted"][reading] for document in ledger.documents]
            right = binomtest(sum(map(str.__eq__, truth, predicted)), len(truth))
            low, high = right.proportion_ci(method="wilson")
            macro = precision_recall_fscore_support(truth, predicted, average="macro")[:2]
            figures = [Figure(100 * right.statistic, 1, (100 * low, 100 * high))]
            figures += [Figure(100 * value, 1) for value in macro]
            rows.append([_TITLES[name], reading, len(truth), *figures, _TABLE_I[name]])
    header = ["Model", "Reading", "Reviews", "Accuracy", "Precision", "Recall", "The paper's three"]
    return Table("Table I", header, rows)


def _table_iv(by_model: Mapping[str, Tables]) -> Table:
    own = {}
    for name, tables in by_model.items():
        table = tables.ata()
        rows = [[*row, paper] for row, paper in zip(table.rows, _TABLE_IV[name], strict=True)]
        header = [*table.header, "The paper's rel, irr"]
        own[_TITLES[name]] = replace(table, title="Table IV", header=header, rows=rows)
    return _stacked(own)


def _table_4(tables: Tables) -> Table:
    table = tables.matches()
    rows = [[*row, _TABLE_4.get(row[0], "")] for row in table.rows]
    return replace(table, title="Table 4", header=[*table.header, "The paper's, of 73"], rows=rows)


def _stacked(by_model: Mapping[str, Table]) -> Table:
    first = next(iter(by_model.values()))
    rows = [[model, *row] for model, table in by_model.items() for row in table.rows]
    caveats = [caveat for table in by_model.values() for caveat in table.caveats]
    return Table(first.title, ["Model", *first.header], rows, caveats=caveats)
