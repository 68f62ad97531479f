"""Roles in a project and, for the server's administrators, the accounts."""

from functools import partial

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import RIGHTS, Right, Role
from annotations.spans.history import Search
from annotations.team import accounts, passwords
from annotations.team.accounts import AccountInfo
from sidu_workbench.review.ui.history_panel import show_changes
from sidu_workbench.settings.ui.account_dialog import account_dialog
from sidu_workbench.ui import forms, user, view
from sidu_workbench.ui.notices import announce, announcing_errors, entry, notice, showing_errors
from sidu_workbench.workspace.commands import command_for
from sidu_workbench.workspace.location import app_store

_NO_ROLE = "no role"
_ROLES: dict[str, Role | None] = {_NO_ROLE: None} | {role: role for role in RIGHTS}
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
            "To work as a team, create the first administrator with this command. All work so far "
            "stays, and an account takes over what was saved under its name.",
        )
        st.code(command_for(app_store(), "account", "add", user.me().name), "bash", wrap_lines=True)
        return
    st.caption(_ABOUT_ROLES)
    with st.container():  # so that an account from elsewhere does not move the form below
        _list_people(project)
    if user.may(Right.ADMINISTER):
        _new_account(project)
        with st.expander("Changes to accounts"):
            show_changes(Search(None))
    if project and (role := st.session_state.pop("own_new_role", None)):
        _step_down_dialog(project, _ROLES[role])


def _list_people(project: ProjectInfo | None) -> None:
    for one in accounts.list_accounts(app_store()):
        with st.container(horizontal=True, vertical_alignment="center", key=f"person-{one.name}"):
            facts = ["administers the server"] if one.user.is_admin else []
            facts += ["disabled"] if one.is_disabled else []
            entry(one.name, ", ".join(facts), "")
            if project and not one.user.is_admin:
                _choose_role(project, one)
            if user.may(Right.ADMINISTER) and st.button("Account", f"account-{one.name}"):
                account_dialog(one)


def _choose_role(project: ProjectInfo, one: AccountInfo) -> None:
    own = one.user.roles.get(project.id) or _NO_ROLE
    give = partial(_give_role, project.id, one.name)
    st.selectbox(
        "Role in this project",
        label_visibility="collapsed",
        width=200,
        **view.bound_select(f"role-{project.id}-{one.name}", list(_ROLES), own, give),
    )


def _give_role(project_id: int, name: str, title: str) -> None:
    if name == user.me().name:
        st.session_state["own_new_role"] = title
        return
    with announcing_errors("Nothing was changed"):
        accounts.set_role(user.store_for(Right.MANAGE, project_id), project_id, name, _ROLES[title])


@st.dialog("Give up administering this project?")
def _step_down_dialog(project: ProjectInfo, role: Role | None) -> None:
    name, outcome = user.me().name, f"the role {role}" if role else _NO_ROLE
    notice(
        "warning",
        f"You, {name}, will have {outcome} in {project.name}.",
        "You lose its Settings at once, and only another administrator can give them back.",
    )
    if st.button("Change my role", type="primary"):
        with showing_errors():
            accounts.set_role(user.store_for(Right.MANAGE, project.id), project.id, name, role)
            st.rerun()


def _new_account(project: ProjectInfo | None) -> None:
    st.subheader("New account")
    with st.form(forms.blank_form_key("new-account"), border=False):
        cells = st.columns([3, 3, 2, 1.3], vertical_alignment="bottom")
        name = cells[0].text_input("Name", autocomplete="off")
        password = cells[1].text_input(
            "First password",
            type="password",
            autocomplete="new-password",
            help=f"Of {passwords.SHORTEST} or more characters. They can change it themselves.",
        )
        usual = list(_ROLES).index("annotator")
        role = _ROLES[cells[2].selectbox("Role", list(_ROLES), usual)] if project else None
        if cells[3].form_submit_button("Create", type="primary", width="stretch"):
            with showing_errors():
                accounts.create_account(store := user.store_for(Right.ADMINISTER), name, password)
                if project and role:
                    accounts.set_role(store, project.id, name, role)
                announce(f"Created the account {name}.")
                forms.clear_form("new-account")
                st.rerun()
