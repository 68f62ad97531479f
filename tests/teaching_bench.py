"""A project of planted documents without any annotation, to teach in."""

from annotations.projects.documents import all_documents, get_text
from annotations.projects.projects import find_project
from annotations.spans.verdicts import Passage, judge
from sidu_core import load_classifier
from sidu_core.training.status import Reporter
from sidu_workbench.teaching.course import Course, save_course
from sidu_workbench.teaching.jobs import classroom_of
from sidu_workbench.teaching.preparing import Preparer
from sidu_workbench.teaching.updating import update_model
from tests.planted import CUES, records
from tests.stored import import_lines

# The descriptions share no word with the planted sentences, so only answers can find them.
SCHEME = [{"name": "First", "description": "Tunes."}, {"name": "Second", "description": "Naps."}]
TRUTH = {"First": CUES["music"], "Second": CUES["sleep"]}


def bare_lines(count=24, scheme=SCHEME):
    planted = records(count, tuple(CUES), multi_label=True, sentences=4)
    return [{"name": x["name"], "text": x["text"], "scheme": scheme} for x in planted]


class School:
    def __init__(self, store, base, lines=None, project="P", model="Taught"):
        self.store, self.name, self.model = store, project, model
        import_lines(store, *(lines or bare_lines()), project=project)
        save_course(store, self.project, Course(model=model, base=str(base), hint_seconds=0))
        self.folder = store.folder / "models" / model

    @property
    def project(self):
        return find_project(self.store, self.name)

    @property
    def texts(self):
        documents = all_documents(self.store, self.project.id)
        return {x.id: get_text(self.store, x.text_hash) for x in documents}

    def label(self, name):
        return next(label for label in self.project.labels if label.name == name)

    def prepare(self):
        report = Reporter(lambda _status: None)
        preparer = Preparer(self.store, self.project.id, "cpu", report, lambda _name: None)
        preparer.encode_labels()
        preparer.encode_texts(preparer.unread())
        return preparer, classroom_of(preparer)

    def update(self):
        return update_model(*self.prepare())

    def classifier(self):
        self.update()
        return load_classifier(self.folder)

    def say(self, document, quote, label, is_valid, by="Rae"):
        start = self.texts[document].index(quote)
        passage = Passage(document, start, start + len(quote), (self.label(label).id,))
        judge(self.store.acting_as(by), passage, is_valid)

    def confirm(self, label, count=4):
        having = [document for document, text in self.texts.items() if TRUTH[label] in text]
        for document in having[:count]:
            self.say(document, TRUTH[label], label, True)
