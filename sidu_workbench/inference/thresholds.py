"""Apply a user's own thresholds: those saved in the app, and those that a command is given."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from annotations.store import Store
from sidu_core.explanation import Prediction, check_thresholds
from sidu_workbench.terminal.messages import warning_about


def with_thresholds(prediction: Prediction, changes: Mapping[str, float]) -> Prediction:
    return replace(
        prediction, thresholds=check_thresholds(prediction.model, prediction.thresholds, changes)
    )


def thresholds_setting(weights: str) -> str:
    """The name of the setting that holds the thresholds saved for a model."""
    return f"thresholds {weights}"


def saved_thresholds(store: Store, weights: str) -> dict[str, float]:
    return dict(json.loads(store.setting(thresholds_setting(weights)) or "{}"))


@dataclass(frozen=True)
class ThresholdFlags:
    """What `--threshold` and `--saved-thresholds` ask for."""

    given: Mapping[str, float]
    takes_saved: bool

    def choose(
        self, model: str, own: Mapping[str, float], saved: Mapping[str, float]
    ) -> dict[str, float]:
        """The saved ones that apply, after saying on standard error which do and which do not."""
        differing = {x: p for x, p in saved.items() if x not in self.given and p != own.get(x)}
        listed = ", ".join(f"{label}={p:g}" for label, p in differing.items())
        say = warning_about(model)
        if differing and self.takes_saved:
            say(f"using the thresholds saved in the app: {listed}")
        elif differing:
            say(f"the thresholds saved in the app ({listed}) are not used; add --saved-thresholds")
        elif self.takes_saved and not saved:
            say("no thresholds are saved in the app for this model")
        return differing if self.takes_saved else {}
