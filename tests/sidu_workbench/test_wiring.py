"""The tables that wire features, formats and metrics in."""

import re
import subprocess
import sys
from typing import get_type_hints

import pytest

from annotations.exchange.exporting.export_formats import EXPORTS
from annotations.exchange.importing.import_formats import IMPORTS
from sidu_core.metrics import metric_table
from sidu_core.metrics.metric_table import Metric
from sidu_workbench.calls import CALLS
from sidu_workbench.documents.cli import export, import_
from sidu_workbench.studies.summary_tables import tables_of
from tests.study_bench import Bench


def test_the_web_process_can_list_every_job_and_call_without_torch():
    code = "import sys, sidu_workbench.calls, sidu_workbench.job_kinds; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sidu_workbench.studies.jobs" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize("name", CALLS)
def test_a_calls_answer_is_typed_throughout(name):
    def open_ends(schema):
        if isinstance(schema, dict):
            is_open = schema.get("additionalProperties") is True or schema.get("items") == {}
            return is_open + sum(map(open_ends, schema.values()))
        return sum(map(open_ends, schema)) if isinstance(schema, list) else 0

    schema = CALLS[name].answer_type.json_schema(mode="serialization")
    assert schema != {}
    assert open_ends(schema) == 0


@pytest.mark.parametrize(("command", "table"), [(import_, IMPORTS), (export, EXPORTS)])
def test_a_commands_help_names_every_format(command, table):
    """The help is written out, since importing the tables would slow every command's start."""
    option = get_type_hints(command, include_extras=True)["file_format"].__metadata__[0]
    named = set(re.findall(r"[a-z-]+", option.help.partition(".")[0])) - {"or"}
    assert named == set(table)


def test_a_metric_needs_only_its_entry_to_appear_in_a_study(store, tiny, monkeypatch):
    marked = Metric(
        name="marked_words",
        title="Marked words",
        family="complexity",
        measure=lambda heatmap: float(heatmap.gold.sum()),
        is_by_word=True,
    )
    monkeypatch.setattr(metric_table, "METRICS", (*metric_table.METRICS, marked))
    span = {"start": 0, "end": 10, "label": "POSITIVE"}
    bench = Bench(store, tiny(), [{"text": "good music and a long plot", "spans": [span]}])
    study = bench.start(["ig"])
    bench.work()
    [line] = bench.lines(study)
    table = tables_of(store, study).complexity()
    assert line["marked_words"] == 2
    assert table.header[-1] == "Marked words"
    assert table.rows[0][-1].value == 2
