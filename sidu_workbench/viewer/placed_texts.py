"""Give requests a text with its boxes, without making them wait while those are being found."""

import threading
from concurrent.futures import Future, wait
from functools import lru_cache

from annotations.projects.documents import get_text
from annotations.projects.kept_pdfs import KeptPdf
from sidu_core.originals.placing import PlacedText
from sidu_core.text.word_boxes import WordBoxes

_PATIENCE = 0.4  # seconds, after which a request answers with the progress
_finding = threading.Semaphore(2)  # each takes a parser's process, and perhaps Tesseract
_starting = threading.Lock()


def placed_text(pdf: KeptPdf) -> PlacedText | float:
    """The text, or else the share of the work that is done. After a failure it starts anew."""
    with _starting:
        loader = _loader_of(pdf)
        outcome = loader.started()
    if not wait([outcome], _PATIENCE).done:
        return loader.progress
    if outcome.exception():
        loader.outcome = None
    return outcome.result()


class _Loader:
    def __init__(self, pdf: KeptPdf) -> None:
        self._pdf = pdf
        self.progress = 0.0
        self.outcome: Future[PlacedText] | None = None

    def started(self) -> Future[PlacedText]:
        if (outcome := self.outcome) is None:
            outcome = self.outcome = Future()
            # Not an executor's thread, for which the server would wait before it stops.
            threading.Thread(target=self._load, args=(outcome,), daemon=True).start()
        return outcome

    def _load(self, outcome: Future[PlacedText]) -> None:
        try:
            text = get_text(self._pdf.store, self._pdf.text_hash)
            outcome.set_result(PlacedText(text, self._boxes()))
        except Exception as error:
            outcome.set_exception(error)

    def _boxes(self) -> WordBoxes:
        if (stored := self._pdf.stored_boxes()) is not None:
            return stored
        with _finding:
            return self._pdf.boxes(self._tick)

    def _tick(self, share: float) -> None:
        self.progress = share


@lru_cache(maxsize=16)
def _loader_of(pdf: KeptPdf) -> _Loader:
    return _Loader(pdf)
