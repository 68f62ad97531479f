"""A project with someone in every role."""

import uuid
from functools import cache
from unittest.mock import patch

from annotations.projects.people import Author
from annotations.projects.projects import find_project
from annotations.spans.operations import apply_operations
from annotations.team import accounts, passwords, work
from tests.stored import SCHEME, document_names, import_lines, span_operation

PASSWORD = "a long password"
TEXT = "A fine cast. A dull plot and a weak end. The music was loud."
ROLES = {
    "Pia": "administrator",
    "Rae": "reviewer",
    "Ana": "annotator",
    "Ben": "annotator",
    "Gus": "guest",
}
_hashed_once = cache(lambda: passwords._hasher.hash(PASSWORD))


class Team:
    """Ada administers the server, and Out has an account but no role."""

    def __init__(
        self, store, texts=(TEXT, "Another text, dull too.", "A third, fine one."), name="P"
    ):
        self.store = store
        lines = [{"name": f"doc {n}", "text": x, "scheme": SCHEME} for n, x in enumerate(texts, 1)]
        import_lines(store, *lines, project=name)
        self.name, self.id = name, find_project(store, name).id
        self.texts = dict(zip(document_names(store, self.id), texts, strict=True))
        self.documents = list(self.texts)
        self.labels = {label.name: label.id for label in self.project.labels}
        with patch.object(passwords, "hash_password", lambda *_: _hashed_once()):
            for person in ["Ada", *ROLES, "Out"] * (not accounts.list_accounts(store)):
                accounts.create_account(store, person, PASSWORD)
        for person, role in ROLES.items():
            accounts.set_role(store, self.id, person, role)

    @property
    def project(self):
        return find_project(self.store, self.name)

    def user(self, name):
        return next(one.user for one in accounts.list_accounts(self.store) if one.name == name)

    def acting(self, name):
        return self.store.acting_as(name)

    def send(self, name, *operations):
        return apply_operations(self.store, self.user(name), operations)

    def span(self, document, quote, label="NEG", **fields):
        return span_operation(
            document, self.texts[document], quote, label=self.labels[label], **fields
        )

    def labelling(self, document, *labels, **fields):
        return operation("labels", document, labels=[self.labels[x] for x in labels], **fields)

    def finish(self, name, document, *quotes, labels=(), label="NEG"):
        """Assigned, marked and submitted. Gives the spans' operations."""
        work.set_state(self.store, document, Author(name), "open")
        spans = [self.span(document, quote, label) for quote in quotes]
        given = [self.labelling(document, *labels)] * bool(labels)
        outcomes = self.send(name, *spans, *given, operation("work", document, state="submitted"))
        assert {outcome.status for outcome in outcomes} == {"saved"}
        return spans


def operation(kind, document, **fields):
    return {"kind": kind, "id": uuid.uuid4().hex, "document": document} | fields
