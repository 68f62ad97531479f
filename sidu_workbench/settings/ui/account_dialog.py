"""Change an account's standing or password, or give it the work saved under another name."""

import streamlit as st

from annotations.projects.rights import Right
from annotations.team import accounts
from annotations.team.accounts import AccountInfo
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import announce, entry, notice, showing_errors


@st.dialog("Account")
def account_dialog(one: AccountInfo) -> None:
    """`one` is as it was when the dialog opened, so only what differs from it is saved."""
    store = user.store_for(Right.ADMINISTER)
    entry(one.name, "", "")
    is_admin = st.checkbox("Administers the server and every project", one.user.is_admin)
    hint = "It cannot sign in, and its open documents go back. Its work stays."
    is_disabled = st.checkbox("Disabled", one.is_disabled, help=hint)
    is_stepping_down = one.name == user.me().name and (is_disabled or not is_admin)
    with st.container():
        if is_stepping_down:
            lost = "be able to sign in" if is_disabled else "administer the server"
            notice(
                "warning",
                f"You, {one.name}, will no longer {lost}.",
                "Only another administrator of the server can take that back.",
            )
    with st.form("account", border=False):
        password = st.text_input(
            "New password", type="password", autocomplete="new-password", placeholder="unchanged"
        )
        earlier = st.selectbox(
            "Take over the work saved under the name",
            accounts.names_without_account(store),
            None,
            key="earlier-name",
            placeholder="nobody's",
            help="For work from before there were accounts. This cannot be undone.",
        )
        title = "Save, and give up my rights" if is_stepping_down else "Save"
        if st.form_submit_button(title, type="primary"):
            with showing_errors("Not all was changed"):
                if earlier:
                    accounts.take_over_work(store, one.name, earlier)
                if password:
                    accounts.set_password(store, one.name, password, keeping=user.own_token())
                if (is_admin, is_disabled) != (one.user.is_admin, one.is_disabled):
                    accounts.set_standing(
                        store,
                        one.name,
                        is_admin=None if is_admin == one.user.is_admin else is_admin,
                        is_disabled=None if is_disabled == one.is_disabled else is_disabled,
                    )
                announce(f"Saved the account {one.name}.")
                st.rerun()
