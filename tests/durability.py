"""Many people save spans while their server is killed again and again. Is any lost or doubled?"""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException

from sqlalchemy import select

from annotations.projects.people import Author
from annotations.schema import SpanRevision
from annotations.spans.layers import read_layers
from annotations.store import Store
from annotations.team import accounts, work
from tests.browser.harness import Server, wait_until
from tests.client import Client
from tests.stored import revised
from tests.team import PASSWORD, Team

WORDS = [f"word{number:03}" for number in range(200)]
PHRASES = [" ".join(WORDS[at : at + n]) for n in (1, 2, 3, 4) for at in range(len(WORDS) - n)]


@dataclass
class Findings:
    acknowledged: int = 0
    kills: int = 0
    unanswered: int = 0  # committed, but killed before saying so, and therefore sent again
    lost: int = 0
    doubled: int = 0
    wrong_layers: int = 0


class Writer:
    def __init__(self, team, server, number, count):
        self.name, self.document = f"Writer {number}", team.documents[number % len(team.documents)]
        accounts.create_account(team.store, self.name, PASSWORD)
        accounts.set_role(team.store, team.id, self.name, "annotator")
        work.set_state(team.store, self.document, Author(self.name), "open")
        self.client = Client(server, team.store, self.name)
        self.acknowledged, self.operations, self.spans = [], [], {}
        self._chooser = chooser = random.Random(number)
        for phrase in chooser.sample(PHRASES, count):  # a layer holds the same span only once
            made = team.span(self.document, phrase)
            if self.spans and chooser.random() < 0.5:
                place = {field: made[field] for field in ("start", "end", "quote")}
                made = revised(
                    chooser.choice(list(self.spans.values())),
                    **place,
                    deleted=chooser.random() < 0.3,
                )
            self.spans[made["span"]] = made
            self.operations.append(made)

    def write(self, is_over):
        """Like the browser's outbox: what has no answer is sent again."""
        while (rest := self.operations[len(self.acknowledged) :]) and not is_over.is_set():
            batch = rest[: self._chooser.randint(1, 3)]
            try:
                status, outcomes = self.client.call("save", operations=batch)
            except (OSError, HTTPException):
                time.sleep(0.1)
                continue
            assert (status, {x["status"] for x in outcomes}) == (200, {"saved"}), outcomes
            self.acknowledged += [operation["id"] for operation in batch]

    def has_its_layer(self, store):
        [layer] = read_layers(store, self.document, Author(self.name))
        wanted = {
            (x["span"], x["start"], x["end"]) for x in self.spans.values() if not x.get("deleted")
        }
        return sorted((span.id, span.start, span.end) for span in layer.spans) == sorted(wanted)


def stored_operations(url, workspace):
    store = Store(workspace, url)
    with store.reading() as session:
        found = Counter(session.scalars(select(SpanRevision.operation)))
    store.engine.dispose()
    return found


def write_and_kill(workspace, url, writers, operations, kills):
    store = Store(workspace, url)
    team = Team(store, [" ".join([*WORDS, str(number)]) for number in range(5)])
    server = Server(workspace, database=url, flags=["--no-worker"])
    people = [Writer(team, server, number, operations // writers) for number in range(writers)]
    store.engine.dispose()  # so that each start has to recover the database alone
    found, is_over = Findings(), threading.Event()

    def acknowledged():
        return [operation for writer in people for operation in writer.acknowledged]

    def has_reached(count):
        for each in running:
            if each.done():
                each.result()  # raises what a writer failed with
        return len(acknowledged()) >= count

    with server, ThreadPoolExecutor(writers) as pool:
        running = [pool.submit(writer.write, is_over) for writer in people]
        try:
            for kill in range(1, kills + 1):
                due = operations * kill / (kills + 1)
                wait_until(lambda due=due: has_reached(due))
                server.kill()
                found.kills += len(acknowledged()) < operations
                time.sleep(0.2)  # answers that were on their way arrive
                stored, answered = stored_operations(url, workspace).keys(), set(acknowledged())
                found.lost += len(answered - stored)
                found.unanswered += len(stored - answered)
                server.start()
            for each in running:
                each.result(timeout=120)
        finally:
            is_over.set()
    stored = stored_operations(url, workspace)
    found.acknowledged = len(acknowledged())
    found.lost += len(acknowledged() - stored.keys())
    found.doubled = stored.total() - len(stored.keys() & acknowledged())
    found.wrong_layers = sum(not writer.has_its_layer(store) for writer in people)
    return found
