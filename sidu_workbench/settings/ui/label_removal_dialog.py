"""Ask how a label should go: deleted if it is unused, and otherwise retired or merged."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.projects.rights import Right
from annotations.spans.label_merging import merge_label
from annotations.spans.label_removal import LabelUse, delete_label, label_use, set_retired
from annotations.store import Store
from sidu_workbench.phrases import count
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import announce, notice, showing_errors

_RETIRE, _MERGE = "Retire it", "Merge it into another label"


@st.dialog("Remove a label", width="medium")
def removal_dialog(project: ProjectInfo, label: LabelInfo) -> None:
    store = user.store_for(Right.MANAGE, project.id)
    with showing_errors():
        if not (use := label_use(store, label.id)):
            notice("info", f"Nothing uses the label {label.name}.", "History can bring it back.")
            delete = partial(delete_label, store, label.id)
            _confirm("Delete the label", delete, f"Deleted the label {label.name}.")
            return
        notice(
            "info",
            f"The label {label.name} is in use, so it cannot be deleted.",
            f"It has {_amounts(use)}. Removed documents count until they are purged.",
        )
        if label.is_retired or st.radio("What to do", [_RETIRE, _MERGE]) == _MERGE:
            _offer_merge(store, project, label, use)
            return
        st.caption(
            "It keeps its annotations and is still exported, but is not offered for new ones. "
            "You can bring it back."
        )
        retire = partial(set_retired, store, label.id, is_retired=True)
        _confirm("Retire the label", retire, f"Retired the label {label.name}.")


def _offer_merge(store: Store, project: ProjectInfo, label: LabelInfo, use: LabelUse) -> None:
    names = {x.id: x.name for x in project.labels if x != label and not x.is_retired}
    into = st.selectbox("Merge it into", list(names), None, names.__getitem__)
    if into is None:
        return
    fate = "stays as a retired label, for its studies" if use.studies else "is then deleted"
    notice(
        "warning",
        f"Every annotation with {label.name} gets {names[into]} instead. This cannot be undone.",
        f"That includes submitted work and the gold. Each keeps its author. {label.name} {fate}.",
    )
    merge = partial(merge_label, store, label.id, into)
    _confirm("Merge the labels", merge, f"Merged the label {label.name} into {names[into]}.")


def _confirm(title: str, act: Callable[[], None], outcome: str) -> None:
    if st.button(title, type="primary"):
        act()
        announce(outcome)
        st.rerun()


def _amounts(use: LabelUse) -> str:
    parts = {
        count(use.spans, "span"): use.spans,
        count(use.labellings, "document label"): use.labellings,
        count(use.verdicts, "verdict"): use.verdicts,
        f"{use.studies:,} {'study' if use.studies == 1 else 'studies'}": use.studies,
    }
    return ", ".join(part for part, amount in parts.items() if amount)
