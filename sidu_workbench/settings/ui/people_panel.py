"""Roles in a project and, for the server's administrators, the accounts."""

from functools import partial

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import RIGHTS, Right, Role
from annotations.spans.history import Search
from annotations.team import accounts, passwords
from annotations.team.accounts import AccountInfo
from sidu_workbench.review.ui.history_panel import show_changes
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import announce, entry, notice, showing_errors
from sidu_workbench.workspace.location import app_store

_ROLES: list[Role | None] = [None, *RIGHTS]
_ABOUT_ROLES = (
    "A guest reads finished work and stored heatmaps. An annotator sees their own documents, blind "
    "until each is submitted. A reviewer sees all, assigns, adjudicates, imports and exports. "
    "A project's administrator also sets its labels and roles, and purges."
)


def show_people(project: ProjectInfo | None) -> None:
    if user.current().is_alone:
        notice(
            "info",
            "There is no sign-in, and the server answers only this machine.",
            "To work as a team, create the first administrator. All work so far stays, and an "
            "account takes over what was saved under its name.",
        )
        st.code("sidu account add NAME", "bash")
        return
    st.caption(_ABOUT_ROLES)
    for one in accounts.list_accounts(app_store()):
        with st.container(horizontal=True, vertical_alignment="center", key=f"person-{one.name}"):
            facts = ["administers the server"] if one.user.is_admin else []
            facts += ["disabled"] if one.is_disabled else []
            entry(one.name, ", ".join(facts), "")
            if project and not one.user.is_admin:
                _choose_role(project, one)
            if user.may(Right.ADMINISTER) and st.button("Account", f"account-{one.name}"):
                _account_dialog(one)
    if user.may(Right.ADMINISTER):
        _new_account(project)
        with st.expander("Changes to accounts"):
            show_changes(Search(None))


def _title(role: Role | None) -> str:
    return role or "no role"


def _choose_role(project: ProjectInfo, one: AccountInfo) -> None:
    titles = {_title(role): role for role in _ROLES}
    give = partial(
        accounts.set_role, user.store_for(Right.MANAGE, project.id), project.id, one.name
    )
    own = _title(one.user.roles.get(project.id))
    st.selectbox(
        "Role in this project",
        label_visibility="collapsed",
        width=200,
        **view.bound_select(
            f"role-{project.id}-{one.name}", list(titles), own, lambda x: give(titles[x])
        ),
    )


def _new_account(project: ProjectInfo | None) -> None:
    st.subheader("New account")
    with st.form(f"new-account-{len(accounts.list_accounts(app_store()))}", border=False):
        cells = st.columns([3, 3, 2, 1.3], vertical_alignment="bottom")
        name = cells[0].text_input("Name", autocomplete="off")
        password = cells[1].text_input(
            "First password",
            type="password",
            autocomplete="new-password",
            help=f"Of {passwords.SHORTEST} or more characters. They can change it themselves.",
        )
        role = project and cells[2].selectbox("Role", _ROLES, _ROLES.index("annotator"), _title)
        if cells[3].form_submit_button("Create", type="primary", width="stretch"):
            with showing_errors():
                accounts.create_account(store := user.store_for(Right.ADMINISTER), name, password)
                if project and role:
                    accounts.set_role(store, project.id, name, role)
                announce(f"Created the account {name}.")
                st.rerun()


@st.dialog("Account")
def _account_dialog(one: AccountInfo) -> None:
    store = user.store_for(Right.ADMINISTER)
    entry(one.name, "", "")
    with st.form("account", border=False):
        is_admin = st.checkbox("Administers the server and every project", one.user.is_admin)
        hint = "It cannot sign in, and its open documents go back. Its work stays."
        is_disabled = st.checkbox("Disabled", one.is_disabled, help=hint)
        password = st.text_input(
            "New password", type="password", autocomplete="new-password", placeholder="unchanged"
        )
        earlier = st.selectbox(
            "Take over the work saved under the name",
            accounts.names_without_account(store),
            None,
            placeholder="nobody's",
            help="For work from before there were accounts. This cannot be undone.",
        )
        if st.form_submit_button("Save", type="primary"):
            with showing_errors("Not all was changed"):
                if earlier:
                    accounts.take_over_work(store, one.name, earlier)
                if password:
                    accounts.set_password(store, one.name, password, keeping=user.own_token())
                if (is_admin, is_disabled) != (one.user.is_admin, one.is_disabled):
                    accounts.set_standing(
                        store, one.name, is_admin=is_admin, is_disabled=is_disabled
                    )
                announce(f"Saved the account {one.name}.")
                st.rerun()
