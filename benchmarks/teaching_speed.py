"""How long the Teach page waits for a question and for a search, and how much memory it takes.

    python -m benchmarks.teaching_speed --cache DIR

A real server gets CUAD's contracts without their annotations: first a tenth, and then all. DIR
keeps the encoded texts, which take a quarter of an hour on two cores the first time.
"""

import argparse
import os
import shutil
import statistics
import time
import uuid
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import path_source
from annotations.exchange.records import Remarks
from annotations.projects.documents import all_documents
from annotations.store import Store
from benchmarks.contracts import CORPUS
from benchmarks.teaching import spans_of
from sidu_core.text.ranges import as_ranges, shares_half
from sidu_workbench.teaching.course import Course, save_course
from sidu_workbench.workspace.model_folders import ModelFolders
from tests.browser.harness import Server, wait_until
from tests.client import Client

LABEL = "Non-Compete"
ANSWERS = 40
WORDS = ("the", "compete", '"sole discretion"', "assign consent", "indemnif")
MEANINGS = ("no poaching of staff", "the right to inspect the books", "late payment", "a recall")


class Page:
    """Makes the calls that the Teach page makes, and times them."""

    def __init__(self, client: Client, project) -> None:
        self._client = client
        label = next(label for label in project.labels if label.name == LABEL)
        self.about = {"project": project.id, "label": label.id}

    def call(self, name: str, **body):
        status, answer = self._client.call(name, **self.about | body)
        assert status == 200, answer
        return answer

    def question(self):
        return self.call("teach_question", tab="benchmark")["passages"][0]

    def answer(self, place, is_valid: bool):
        operation = {"kind": "verdict", "id": uuid.uuid4().hex, "label": self.about["label"]}
        self.call("save", operations=[operation | place | {"valid": is_valid}])
        return self.question()

    def search(self, **query) -> None:
        wait_until(lambda: self.call("teach_search", **query)["isReady"])

    def settle(self) -> None:
        def is_done() -> bool:
            time.sleep(0.5)
            status = self.call("teach_status", is_idle=True)
            return status["isSaved"] and status["textsInUse"] == status["texts"]

        wait_until(is_done, 7200)


def timed(work, *arguments, **more):
    started = time.perf_counter()
    result = work(*arguments, **more)
    return time.perf_counter() - started, result


def measure(records, cache: Path, folder: Path) -> dict[str, str]:
    store = Store(folder / "workspace")
    # A copy, since a worker deletes the files of texts that its workspace does not have.
    embeddings = shutil.copytree(cache, ModelFolders(store.folder).embeddings)
    bare = [replace(record, labels={}, spans=[]) for record in records]
    project = import_sources(store, "CUAD", "cuad", [lambda _: iter(bare)]).project
    save_course(store, project, Course(model="Taught", hint_seconds=0))
    by_name = {record.name: record for record in records}
    record_of = {x.id: by_name[x.name] for x in all_documents(store, project.id)}
    with Server(store.folder) as server:
        page = Page(Client(server, store, "Ana", signs_in=False), project)
        page.settle()
        shutil.copytree(embeddings, cache, dirs_exist_ok=True)
        os.sync()
        web = psutil.Process(server.process.pid)
        wait_until(lambda: web.cpu_percent(1) < 20, 600)  # it works out the outlines meanwhile
        asked, waits, places = page.question(), [], []
        for _ in range(ANSWERS):
            places.append(place := {name: asked[name] for name in ("document", "start", "end")})
            passage = as_ranges([(asked["start"], asked["end"])])
            spans = spans_of(record_of[asked["document"]], LABEL)
            seconds, asked = timed(
                page.answer, place, any(shares_half(passage, *x)[0] for x in spans)
            )
            waits.append(seconds)
            page.call("teach_status")
        searches = {
            "Search by words": [{"by": "words", "query": query} for query in WORDS],
            "Search by meaning": [{"by": "meaning", "query": query} for query in MEANINGS],
            "More like this": [{"by": "likeness", "like": place} for place in places[:5]],
        }
        times = {"From an answer to the next question": waits}
        times |= {name: [timed(page.search, **x)[0] for x in own] for name, own in searches.items()}
        rows = {x: f"{statistics.median(own):.2f} s ({max(own):.2f} s)" for x, own in times.items()}
        rows["Saving the model after the answers"] = f"{timed(page.settle)[0]:.0f} s"
        for name, process in (
            ("web", web),
            ("worker", server.worker()),
        ):
            rows[f"Memory of the {name} process"] = f"{process.memory_info().rss / 1e9:.2f} GB"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, required=True)
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    records, columns = list(path_source(CORPUS)(Remarks())), {}
    for some in (records[::10], records):
        with TemporaryDirectory() as folder:
            columns[f"{len(some)} contracts"] = measure(some, cache, Path(folder))
    print("| Median (and worst) |", " | ".join(columns), "|\n|---|---|---|")
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(column[name] for column in columns.values()), "|")


if __name__ == "__main__":
    main()
