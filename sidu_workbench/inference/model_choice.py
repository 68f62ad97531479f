"""A user's choice of a model, its device and its reading, as jobs and studies store it."""

from pydantic import BaseModel

from sidu_core.models.settings import Settings


class ModelChoice(BaseModel, frozen=True):
    name: str
    device: str
    settings: Settings = Settings()
