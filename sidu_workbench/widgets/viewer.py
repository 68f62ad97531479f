"""The text with its spans and, on Compare, its heatmaps."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sidu_workbench.widgets import components, shell
from sidu_workbench.widgets.document_picker import OpenDocument


def show_viewer(
    opened: OpenDocument, comparison: dict[str, Any] | None, **handlers: Callable[[Any], None]
) -> None:
    """Without a comparison, the viewer asks for nothing but the user's own layer."""
    data = components.identity(shell.me()) | {
        "document": opened.document.id,
        "labels": [asdict(label) for label in opened.project.labels],
        "comparison": comparison,
    }
    components.mount(
        "viewer", "compare-viewer" if comparison else "annotate-viewer", data, **handlers
    )
