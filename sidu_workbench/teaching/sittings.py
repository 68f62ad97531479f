"""What the web process keeps while people teach: classrooms, and who is being asked what."""

import threading
import time
from collections.abc import Mapping

from threadpoolctl import threadpool_limits

from annotations.projects.documents import DocumentInfo
from annotations.store import Store
from sidu_core.teaching.lessons import Place
from sidu_workbench.teaching.classroom import Classroom, gather

_CLASSROOMS_KEPT = 2  # one of 400 contracts takes a gigabyte
_FIRST_SECONDS = 2.0
_QUESTION_HELD_SECONDS = 120


class Sittings:
    def __init__(self) -> None:
        self._classrooms: dict[tuple[Store, int], Classroom] = {}
        self._gathering = threading.Lock()
        self._outlining = threading.Lock()
        self._held: dict[str, tuple[int, Place, float]] = {}  # by the tab that shows the question

    def classroom(
        self,
        store: Store,
        project_id: int,
        documents: Mapping[str, DocumentInfo],
        cache_name: str,
        seconds: float,
    ) -> Classroom | None:
        """Takes in newly encoded texts for so many seconds. With none, it waits for nobody."""
        key = (store, project_id)
        known = self._classrooms.get(key)
        if known and not seconds:
            return gather(store, documents, cache_name, known, 0)
        if not known:
            seconds = _FIRST_SECONDS
            threadpool_limits(1, "blas")  # its threads only slow such small products down
        with self._gathering:
            found = gather(store, documents, cache_name, self._classrooms.get(key), seconds)
            others = [item for item in self._classrooms.items() if item[0] != key]
            self._classrooms = dict(
                [*others, (key, found)][-_CLASSROOMS_KEPT:] if found else others
            )
        if found and found is not known:
            threading.Thread(target=self._outline, args=(key, found), daemon=True).start()
        return found

    def _outline(self, key: tuple[Store, int], classroom: Classroom) -> None:
        """Ahead of time, since a long text's outline takes longer than all the rest of a search."""
        with self._outlining:
            for seat in classroom.seats.values():
                if self._classrooms.get(key) is classroom:
                    _ = seat.quoting, seat.lowered

    def hold(self, tab: str, label_id: int, place: Place) -> None:
        now = time.monotonic()
        still = {x: held for x, held in self._held.copy().items() if held[2] > now}
        self._held = still | {tab: (label_id, place, now + _QUESTION_HELD_SECONDS)}

    def held_by_others(self, tab: str, label_id: int) -> list[Place]:
        """So that two reviewers are not asked the same."""
        others = (held for x, held in self._held.copy().items() if x != tab)
        return [
            place for own, place, until in others if own == label_id and until > time.monotonic()
        ]


SITTINGS = Sittings()
