"""Find the workspace's model folders, and what is known of a model without loading it."""

import re
import shutil
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from annotations.projects.names import clean_name
from sidu_core.errors import SiduError
from sidu_core.models import sources
from sidu_core.models.card import CARD_FILE, Card, LearntFrom, read_card, read_learnt_from
from sidu_core.training.saving import writing

_LONGEST_NAME = 60
_UNFIT_FOR_A_FOLDER = re.compile(r'[/\\:*?"<>|]|^[.~]|\.$')


@dataclass(frozen=True)
class Made:
    """A model that was made with this program."""

    folder: Path
    card: Card
    learnt_from: LearntFrom


@dataclass(frozen=True)
class ModelFolders:
    workspace: Path

    @property
    def embeddings(self) -> Path:
        return self.workspace / "embeddings"

    @property
    def models(self) -> Path:
        return self.workspace / "models"

    def work_folder(self, key: str) -> Path:
        return self.workspace / "training" / key

    def names(self) -> list[str]:
        """The newest first."""
        cards = self.models.glob(f"[!.]*/{CARD_FILE}")
        return [card.parent.name for card in sorted(cards, key=lambda c: -c.stat().st_mtime_ns)]

    def folder_for(self, name: str) -> Path:
        name = clean_name(name, "model")
        if name in sources.BUILT_IN:
            raise SiduError(f"{name} is a built-in model; choose another name")
        if len(name) > _LONGEST_NAME or _UNFIT_FOR_A_FOLDER.search(name):
            raise SiduError(
                f"a model's name is also its folder's: it may have {_LONGEST_NAME} characters, "
                'none of / \\ : * ? " < > |, and no dot at either end'
            )
        return self.models / name

    def source(self, name: str) -> str:
        """What to load for a name. Built-in models come first, and then the workspace's."""
        is_own = name not in sources.BUILT_IN and name in self.names()
        return str(self.models / name) if is_own else name

    def made(self, name: str) -> Made | None:
        folder = sources.local_folder(self.source(name))
        try:
            return _made(folder, (folder / CARD_FILE).stat().st_mtime_ns) if folder else None
        except (OSError, ValueError):
            return None

    def delete(self, name: str) -> None:
        folder = self.folder_for(name)
        with (
            writing("the change", folder.parent),
            TemporaryDirectory(prefix=".deleted-", dir=folder.parent) as bin_folder,
        ):
            folder.rename(Path(bin_folder) / "model")  # at once, so that no half of it is seen

    def clear_work(self, key: str) -> None:
        shutil.rmtree(self.work_folder(key), ignore_errors=True)


@lru_cache(maxsize=32)
def _made(folder: Path, _changed_at: int) -> Made | None:
    card = read_card(folder)
    return Made(folder, card, read_learnt_from(folder)) if card else None


def usual_model_setting(project_id: int) -> str:
    """The name of the setting that holds the model with which a project opens."""
    return f"model of project {project_id}"
