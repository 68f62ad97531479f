"""Which model runs, on which device, and how it reads."""

from pydantic import BaseModel

from sidu_core.models.settings import Settings


class ModelChoice(BaseModel, frozen=True):
    name: str
    device: str
    settings: Settings = Settings()
